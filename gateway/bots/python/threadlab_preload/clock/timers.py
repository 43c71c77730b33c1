"""The timers of all threads and event loops, in one order."""

from __future__ import annotations

import heapq
import itertools
import sys
from _thread import RLock
from types import FrameType

from .dates import now

SHORT_TIMER_SECONDS = 10
# They set timers for whoever calls them.
_HELPERS = {"asyncio", "anyio", "async_timeout", "concurrent", "contextlib", "queue", "threading", "uvloop"}
# Their timers are keep-alives, time limits on calls, and looks at the system. Those run on real time, so that no
# connection is lost. Each entry is a package, a module, or a module and a function.
_HOUSEKEEPERS = {
    *("aiohappyeyeballs", "aiohttp", "httpcore", "httpcore2", "httpx", "httpx2", "urllib3", "websockets"),
    *("gunicorn", "hypercorn", "socketserver", "uvicorn", "pymongo", "multiprocessing", "subprocess"),
    *("django.utils.autoreload", "watchdog", "watchfiles", "werkzeug._reloader"),
    *("debugpy", "pydevd", "_pydevd_bundle", "_pydev_bundle"),
    ("telebot.util", "run"),
}
_PRELOAD = __name__.partition(".")[0]


def place_of(frame: FrameType) -> tuple[str, str]:
    return frame.f_globals.get("__name__") or "", frame.f_code.co_name


def is_housekeeping() -> bool:
    """Whether the timer that is being set is a library's own."""
    frame: FrameType | None = sys._getframe(1)
    while frame:
        module = frame.f_globals.get("__name__") or ""
        package = module.partition(".")[0]
        if package != _PRELOAD and package not in _HELPERS:
            # The pause before a retry is a part of the bot's work.
            if module == "urllib3.util.retry":
                return False
            return not _HOUSEKEEPERS.isdisjoint((package, module, place_of(frame)))
        # What lies beyond a loop's callback is whoever runs the loop.
        if module in ("asyncio.events", "asyncio.runners"):
            break
        frame = frame.f_back
    return False


class Timer:
    """While the clock stands still, its thread or loop fires it in the usual way."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self.due = now() + seconds

    @property
    def name(self) -> str:
        return f"a timer of {self.seconds * 1000:.0f} ms"

    def fire(self) -> None:
        """Any thread may call this."""
        raise NotImplementedError

    def rearm(self) -> None:
        """The time that it has left has changed. Any thread may call this."""
        raise NotImplementedError


class Timers:
    def __init__(self) -> None:
        self.lock = RLock()
        self.is_held = False
        self._pending: dict[Timer, None] = {}
        self._queue: list[tuple[float, int, Timer]] = []
        self._order = itertools.count()
        # The time limits of the open long poll, and while it is being renewed, those of the next.
        self._of_poll: set[Timer] = set()
        self._of_next_poll: set[Timer] | None = None

    def add(self, timer: Timer) -> None:
        with self.lock:
            self._pending[timer] = None
            if self._of_next_poll is not None:
                self._of_next_poll.add(timer)
            elif self.is_held:
                self._enqueue(timer)

    def remove(self, timer: Timer) -> bool:
        """Says whether it was still pending, so that only one thread fires it."""
        return self._pending.pop(timer, False) is None

    def answering(self) -> list[Timer]:
        """Those that may lead to a message."""
        return [timer for timer in self._pending.copy() if timer not in self._of_poll]

    def next_due(self) -> float:
        with self.lock:
            while self._queue and self._queue[0][2] not in self._pending:
                heapq.heappop(self._queue)
            return self._queue[0][0] if self._queue else float("inf")

    def fire_if_due(self) -> bool:
        with self.lock:
            if self._of_next_poll is not None or self.next_due() > now():
                return False
            timer = heapq.heappop(self._queue)[2]
            if self.remove(timer):
                timer.fire()
            return True

    def hold(self) -> None:
        with self.lock:
            self.is_held = True
            for timer in self._pending.copy():
                self._enqueue(timer)

    def mark_poll_timers(self, is_marking: bool) -> None:
        with self.lock:
            if is_marking:
                self._of_next_poll = set()
                return
            # One that has outlasted its poll was no time limit of that poll.
            for timer in self._of_poll:
                self._enqueue(timer)
            self._of_poll, self._of_next_poll = self._of_next_poll or set(), None

    def release(self) -> None:
        with self.lock:
            self.is_held, self._queue, self._of_poll, self._of_next_poll = False, [], set(), None
            for timer in sorted(self._pending.copy(), key=lambda timer: timer.due):
                timer.rearm()

    def _enqueue(self, timer: Timer) -> None:
        heapq.heappush(self._queue, (timer.due, next(self._order), timer))
