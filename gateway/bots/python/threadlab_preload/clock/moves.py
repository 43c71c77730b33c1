"""Steps from one timer to the next. Whichever thread goes idle last takes the step, so a tick needs no other thread."""

from __future__ import annotations

import math
import os
import sys
from _thread import LockType, allocate_lock, get_ident
from collections.abc import Callable
from typing import Any

from .activity import GATEWAY_CALL, Activity, Task, is_running
from .dates import lead, now, real_now, real_time
from .timers import SHORT_TIMER_SECONDS, Timers

_SLICE_SECONDS = 0.1
# A thread can also go idle where no hook tells of it, so the monitor's thread looks this often.
_LOOK_EVERY_SECONDS = 0.001
# Code that runs for less than this, such as a tick of a server, is let finish before the tasks are listed.
_BRIEF_SECONDS = 0.02


def _held_lock() -> LockType:
    lock = allocate_lock()
    lock.acquire()
    return lock


class _Run:
    def __init__(self, until_lead_ms: int, ignored: list[str]) -> None:
        self.until_lead_ms = until_lead_ms
        self.ignored = {*ignored, GATEWAY_CALL.name}
        self.ends_at = real_now() + _SLICE_SECONDS
        self.fired = 0
        self.has_called = False
        self.ended = _held_lock()


class Clock:
    def __init__(self, is_bot: Callable[[], bool]) -> None:
        self.timers = Timers()
        self.activity = Activity()
        self.is_bot = is_bot
        # What sets anew the timers that keep real time.
        self.rearmers: list[Callable[[], None]] = []
        # By thread: what has it look up from its wait.
        self.wakers: dict[int, Callable[[], None]] = {}
        self._run: _Run | None = None
        self._monitor_thread = 0
        # It is held while the lead may be ahead of the gateway's.
        self._gate: LockType | None = None
        if sys.platform != "win32":
            os.register_at_fork(after_in_child=self._start_afresh)

    def calls(self) -> dict[str, Callable[..., Any]]:
        return {
            "listTasks": self._list_tasks,
            "holdTimers": lambda: self.timers.hold(),
            "markPollTimers": lambda is_marking: self.timers.mark_poll_timers(is_marking),
            "releaseTimers": self._release,
            "setLead": self._set_lead,
            "lookAtClock": self._look,
            "runTimers": self._run_timers,
        }

    def step(self, has_work: Callable[[], object] = bool) -> None:
        """Fires the next timer if all threads are idle. Another's step may give this one work while it waits its turn."""
        if not self._run:
            return
        with self.timers.lock:
            run = self._run
            if not run or has_work():
                return
            if any(task.name not in run.ignored for task in self.activity.tasks(self._monitor_thread)):
                return
            due_lead_ms = (self.timers.next_due() - real_now()) * 1000
            lead.ms = max(lead.ms, math.ceil(min(due_lead_ms, run.until_lead_ms)))
            has_fired = self.timers.fire_if_due()
            run.fired += has_fired
            if not has_fired or real_now() > run.ends_at:
                self._end_run()

    def wake(self, thread: int) -> None:
        if waker := self.wakers.get(thread):
            waker()

    def before_call(self) -> None:
        """What a timer sends must reach the gateway at that timer's time, and a new process takes its lead from there."""
        self.activity.operations += 1
        if gate := self._gate:
            with self.timers.lock:
                if self._run:
                    self._run.has_called = True
                self._end_run()
            with gate:
                pass

    def _end_run(self) -> None:
        run, self._run = self._run, None
        if run:
            run.ended.release()

    def _open_gate(self) -> None:
        gate, self._gate = self._gate, None
        if gate:
            gate.release()

    def _run_timers(self, until_lead_ms: int, ignored: list[str]) -> dict[str, object]:
        self._monitor_thread = get_ident()
        self._gate = self._gate or _held_lock()
        run = self._run = _Run(until_lead_ms, ignored)
        fired = 0
        while self._run and real_now() < run.ends_at:
            is_stalled, fired = run.fired == fired, run.fired
            if is_stalled:
                self.step()
                # Work in flight may itself be waiting for a timer that real time has brought due.
                with self.timers.lock:
                    if self._run and run.fired == fired:
                        self.timers.fire_if_due()
            fired = run.fired
            run.ended.acquire(True, _LOOK_EVERY_SECONDS * (1 if is_stalled else 10))
        with self.timers.lock:
            self._end_run()
        return {"leadMs": lead.ms, "fired": run.fired, "hasCalled": run.has_called}

    def _look(self, background: list[str]) -> dict[str, object]:
        self._open_gate()
        for rearm in self.rearmers:
            rearm()
        deadline = real_now() + _SLICE_SECONDS
        tasks = self._calm_tasks()
        while real_now() < deadline and self.timers.fire_if_due():
            self.activity.operations += 1
            tasks = self._calm_tasks()
        sleeps = [timer.due for timer in self.timers.answering() if timer.name not in background]
        queried_at = self.activity.queried_at
        return {
            "dueInMs": _ms_until(self.timers.next_due()),
            "sleepInMs": _ms_until(min(sleeps, default=math.inf)),
            "work": _listed(tasks),
            "openCalls": tasks.count(GATEWAY_CALL),
            "activity": self.activity.operations,
            "queriedAgoMs": None if queried_at is None else (real_now() - queried_at) * 1000,
        }

    def _list_tasks(self) -> list[dict[str, object]]:
        # A thread that wakes between two readings is in one of them.
        timers = self.timers.answering()
        work = _listed(self._calm_tasks())
        timers = [*timers, *self.timers.answering()]
        names = {timer.name for timer in timers if timer.seconds <= SHORT_TIMER_SECONDS}
        return [*({"kind": "wait", "name": name, "isTimer": True} for name in sorted(names)), *work]

    def _calm_tasks(self) -> list[Task]:
        deadline = real_now() + _BRIEF_SECONDS
        while any(map(is_running, tasks := self.activity.tasks())) and real_now() < deadline:
            real_time.sleep(_LOOK_EVERY_SECONDS / 2)
        return tasks

    def _set_lead(self, lead_ms: int) -> None:
        if lead_ms > lead.ms:
            lead.ms = lead_ms
            if not self.timers.is_held:
                self._release()

    def _release(self) -> None:
        self._open_gate()
        self.timers.release()
        for rearm in self.rearmers:
            rearm()

    def _start_afresh(self) -> None:
        """A fork takes along only the thread that calls it."""
        self.timers, self._run, self._gate = Timers(), None, None
        self.activity.waits.clear()


def _ms_until(due: float) -> float | None:
    return None if due == math.inf else max(0, (due - now()) * 1000)


def _listed(tasks: list[Task]) -> list[dict[str, object]]:
    return [{"kind": kind, "name": name} for kind, name in sorted(set(tasks) - {GATEWAY_CALL})]
