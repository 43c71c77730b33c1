"""Tells an idle process from a busy one. A thread is at work unless it is known to be waiting."""

from __future__ import annotations

import os
import sys
from _thread import get_ident
from collections.abc import Callable
from types import FrameType
from typing import NamedTuple

from .timers import place_of


class Task(NamedTuple):
    """See `Task` in redirect/monitor-protocol.ts."""

    kind: str
    name: str


GATEWAY_CALL = Task("call", "a call to the gateway")
# The task that a thread or a connection is at, or None. The first argument has the frames of all threads.
Look = Callable[[dict[int, FrameType]], "Task | None"]

_RUNNING = "code at "
# A thread has no frame until it has begun.
_STARTING = Task("wait", f"{_RUNNING}the start of a thread")
# Where a thread waits in C for something that comes from outside, or from another thread.
_IDLE_PLACES = {
    ("socket", "accept"),
    ("threading", "_shutdown"),
    ("gunicorn.arbiter", "sleep"),
    ("gunicorn.arbiter", "wait_for_signals"),
    ("gunicorn.workers.sync", "wait"),
    ("waitress.wasyncore", "poll"),
    # The child is a task of its own.
    ("subprocess", "_try_wait"),
    ("subprocess", "_readerthread"),
    ("multiprocessing.popen_fork", "poll"),
    ("multiprocessing.popen_spawn_win32", "wait"),
}
if sys.platform == "win32":
    _IDLE_PLACES.add(("subprocess", "_wait"))
_WATCHERS = {
    ("werkzeug._reloader", "run"),
    ("django.utils.autoreload", "run_loop"),
    ("uvicorn.supervisors.basereload", "run"),
    ("watchdog.observers.inotify_buffer", "run"),
}
_SELECT = ("selectors", "select")
# On Windows, `select` waits in this.
_WINDOWS_SELECT = ("selectors", "_select")
_LOOP_PLACES = {
    _SELECT,
    _WINDOWS_SELECT,
    ("asyncio.windows_events", "_poll"),
    (f"{__package__}.loops", "_run_uvloop"),
}
_IDLE_SELECTORS = {"socketserver", "subprocess", "multiprocessing.connection", "gunicorn.workers.gthread"}


def is_running(task: Task) -> bool:
    return task.name.startswith(_RUNNING)


def running(frame: FrameType) -> Task:
    return Task("wait", f"{_RUNNING}{os.path.basename(frame.f_code.co_filename)}:{frame.f_lineno}")


class Activity:
    def __init__(self) -> None:
        # By thread: the wait that it is in.
        self.waits: dict[int, Look] = {}
        # By thread: whether the event loop that it runs has callbacks ready.
        self.loops: dict[int, Callable[[], object]] = {}
        # What gives the tasks that no thread stands at, such as an asynchronous call.
        self.sources: list[Callable[[], list[Task]]] = []
        self.operations = 0
        self.queried_at: float | None = None

    def tasks(self, *ignored_threads: int) -> list[Task]:
        """Those of all threads but the one that asks."""
        waits, frames, own = self.waits.copy(), sys._current_frames(), get_ident()
        # It is this very frame, which would otherwise be left to the garbage collector.
        del frames[own]
        tasks = [_STARTING] if getattr(sys.modules.get("threading"), "_limbo", None) else []
        for ident, frame in frames.items():
            if ident in ignored_threads:
                continue
            if look := waits.get(ident):
                task = look(frames)
            else:
                task = None if self._is_idle(ident, frame) else running(frame)
            if task:
                tasks.append(task)
        for source in self.sources:
            tasks += source()
        return tasks

    def _is_idle(self, ident: int, frame: FrameType) -> bool:
        place = place_of(frame)
        if place in _LOOP_PLACES and (has_ready := self.loops.get(ident)):
            # It may have taken up its callbacks since the frames were read.
            return not has_ready() and sys._current_frames().get(ident) is frame
        caller = frame.f_back.f_back if place == _WINDOWS_SELECT and frame.f_back else frame.f_back
        if place in (_SELECT, _WINDOWS_SELECT) and caller and place_of(caller)[0] in _IDLE_SELECTORS:
            return True
        return place in _IDLE_PLACES or _is_watching(frame)


def _is_watching(top: FrameType) -> bool:
    """Whether the thread is a reloader's or a debugger's, and so never the bot at work."""
    frame: FrameType | None = top
    while frame:
        place = place_of(frame)
        if place in _WATCHERS:
            return True
        frame = frame.f_back
    return "debugpy" in top.f_code.co_filename
