"""Puts the waits of threads on the bot's clock: time.sleep, and Condition.wait, on which events, queues and timers rest."""

from __future__ import annotations

import contextlib
import sys
from _thread import TIMEOUT_MAX, allocate_lock, get_ident
from types import FrameType
from typing import Any

from ..patching import Function, after_import, wrap
from .activity import Look, Task, running
from .dates import now, real_now, replace_in_time
from .moves import Clock
from .timers import Timer, is_housekeeping

# It ends in real time, so the bot is not seen to be idle.
_TIMED_WAIT = Task("loop", "a wait with a time limit")
_GREEN_THREADS = Task("loop", "green threads")


def _has_green_threads() -> bool:
    """They share one real thread, which no wait may block, and which shows nothing of them."""
    return "gevent.monkey" in sys.modules or "eventlet.patcher" in sys.modules


def _idle_for(timeout: float | None) -> Task | None:
    return None if timeout is None else _TIMED_WAIT


def call_while_waiting(clock: Clock, look: Look, function: Function, *args: Any, **kwargs: Any) -> Any:
    """While it blocks in the function, the thread is at the task that `look` gives."""
    ident, waits = get_ident(), clock.activity.waits
    # A signal's handler can wait within a wait.
    outer, waits[ident] = waits.get(ident), look
    try:
        return function(*args, **kwargs)
    finally:
        if outer:
            waits[ident] = outer
        else:
            waits.pop(ident, None)


class _Waiter(Timer):
    """A thread's wait, which ends when it is released or when its time is up."""

    def __init__(self, clock: Clock, seconds: float | None) -> None:
        super().__init__(float("inf") if seconds is None else seconds)
        self.is_released = False
        self._clock = clock
        self._ident = get_ident()
        self._is_over = False
        self._is_on_bot_time = seconds is not None and not is_housekeeping()
        self._real_due = real_now() + self.seconds
        self._wake = allocate_lock()
        self._wake.acquire()

    def release(self) -> None:
        """A condition calls this, as it would on a lock."""
        self.is_released = True
        self.fire()

    def fire(self) -> None:
        self._is_over = True
        self.rearm()

    def rearm(self) -> None:
        with contextlib.suppress(RuntimeError):
            self._wake.release()

    def wait(self) -> None:
        if self._is_on_bot_time:
            self._clock.timers.add(self)
        self._clock.wakers[self._ident] = self.rearm
        try:
            call_while_waiting(self._clock, self._look, self._block)
        finally:
            self._clock.wakers.pop(self._ident, None)
            self._clock.timers.remove(self)

    def _look(self, frames: dict[int, FrameType]) -> Task | None:
        return running(frames[self._ident]) if self._is_over else None

    def _block(self) -> None:
        self._clock.step(lambda: self._is_over)
        while not self._is_over:
            if not self._is_on_bot_time:
                left = self._real_due - real_now()
            else:
                left = TIMEOUT_MAX if self._clock.timers.is_held else self.due - now()
            if left <= 0:
                self._is_over = True
            else:
                self._wake.acquire(True, -1 if left >= TIMEOUT_MAX else left)


def track_threads(clock: Clock) -> None:
    clock.activity.sources.append(lambda: [_GREEN_THREADS] if _has_green_threads() else [])

    def sleep(original: Function, seconds: Any) -> None:
        if isinstance(seconds, (int, float)) and seconds > 0 and not _has_green_threads():
            _Waiter(clock, seconds).wait()
        else:
            original(seconds)

    replace_in_time("sleep", sleep)

    def idle_in(owner: object, *names: str) -> None:
        @wrap(owner, *names)
        def _(original: Function, *args: Any, **kwargs: Any) -> Any:
            return call_while_waiting(clock, lambda _: None, original, *args, **kwargs)

    def patch_threading(threading: Any) -> None:
        @wrap(threading.Condition, "wait")
        def _wait(original: Function, condition: Any, timeout: float | None = None) -> Any:
            if (timeout is not None and timeout <= 0) or _has_green_threads() or not condition._is_owned():
                return original(condition, timeout)
            waiter = _Waiter(clock, timeout)
            condition._waiters.append(waiter)
            saved = condition._release_save()
            try:
                waiter.wait()
            finally:
                condition._acquire_restore(saved)
                if not waiter.is_released:
                    with contextlib.suppress(ValueError):
                        condition._waiters.remove(waiter)
            return waiter.is_released

        @wrap(threading.Thread, "join")
        def _join(original: Function, thread: Any, timeout: float | None = None) -> Any:
            own = get_ident()

            def look(frames: dict[int, FrameType]) -> Task | None:
                is_alive = thread.ident in frames or thread.ident == get_ident()
                return _idle_for(timeout) if is_alive else running(frames[own])

            return call_while_waiting(clock, look, original, thread, timeout)

    def patch_queue(queue: Any) -> None:
        """Its simple queue, on which the workers of a thread pool wait, is written in C."""

        class SimpleQueue(queue.SimpleQueue):  # type: ignore[misc]
            def __init__(self) -> None:
                # A mark for each item, which stays until the thread that has taken it is seen to run.
                self._marks: list[None] = []

            def put(self, item: Any, block: bool = True, timeout: float | None = None) -> None:
                self._marks.append(None)
                super().put(item)

            def get(self, block: bool = True, timeout: float | None = None) -> Any:
                own, take = get_ident(), super().get

                def wait() -> Any:
                    clock.step(lambda: self._marks)
                    return take(block, timeout)

                def look(frames: dict[int, FrameType]) -> Task | None:
                    is_waiting = not self._marks and clock.activity.waits.get(own) is look
                    return _idle_for(timeout) if is_waiting else running(frames[own])

                item = call_while_waiting(clock, look, wait) if block else take(False)
                self._marks.pop()
                return item

            def put_nowait(self, item: Any) -> None:
                self.put(item)

            def get_nowait(self) -> Any:
                return self.get(False)

        queue.SimpleQueue = SimpleQueue

    after_import("threading", patch_threading)
    after_import("queue", patch_queue)
    after_import("signal", lambda signal: idle_in(signal, "pause", "sigwait"))
    after_import("getpass", lambda getpass: idle_in(getpass, "getpass"))
    idle_in(sys.modules["builtins"], "input")
