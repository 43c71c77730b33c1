"""Puts the timers of event loops on the bot's clock, asyncio's own and uvloop's."""

from __future__ import annotations

import contextlib
from _thread import get_ident
from collections.abc import Callable, Iterator
from typing import Any

from ..patching import Function, after_import, wrap
from .dates import now, real_now
from .moves import Clock
from .timers import Timer, is_housekeeping

# A loop may ring this much before the time that it was given.
_RESOLUTION_SECONDS = 0.001


class _LoopTimer(Timer):
    """The bot holds a handle that the loop does not know. A timer of the loop's own rings when that may be due."""

    def __init__(self, loops: _Loops, loop: Any, handle: Any, set_native: Function) -> None:
        self.due = handle.when()
        self.seconds = self.due - now()
        self._loops, self._loop, self._handle, self._set_native = loops, loop, handle, set_native
        self._native: Any = None
        self._real_due = real_now() + self.seconds if is_housekeeping() else None
        if self._real_due is None:
            loops.clock.timers.add(self)
        self._arm()

    def cancel(self) -> None:
        self._loops.clock.timers.remove(self)
        self._disarm()
        self._handle = None

    def fire(self) -> None:
        self._call_soon(self._run)

    def rearm(self) -> None:
        self._call_soon(self._arm)

    def _call_soon(self, callback: Callable[[], None]) -> None:
        try:
            is_own = self._loops.running.get(get_ident()) is self._loop
            (self._loop.call_soon if is_own else self._loop.call_soon_threadsafe)(callback)
        except RuntimeError:
            # The loop is closed.
            self._loops.clock.timers.remove(self)

    def _left(self) -> float:
        return self.due - now() if self._real_due is None else self._real_due - real_now()

    def _arm(self) -> None:
        self._disarm()
        if self._handle and not (self._real_due is None and self._loops.clock.timers.is_held):
            self._native = self._set_native(self._left(), self._ring)

    def _disarm(self) -> None:
        native, self._native = self._native, None
        if native:
            native.cancel()

    def _ring(self) -> None:
        self._native = None
        timers, is_early = self._loops.clock.timers, self._left() > _RESOLUTION_SECONDS
        if timers.is_held and self._real_due is None:
            return
        if not is_early:
            if self._real_due is not None or timers.remove(self):
                self._run()
        elif timers.is_held:
            # Set anew now, it would ring at every step of the clock.
            self._loops.unarmed.append(self)
        else:
            self._arm()

    def _run(self) -> None:
        self._disarm()
        handle, self._handle = self._handle, None
        if handle:
            handle.timer = None
            handle._run()


class _Loops:
    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self.running: dict[int, Any] = {}
        self.unarmed: list[_LoopTimer] = []
        self._handle_class: Any = None

    def rearm(self) -> None:
        while self.unarmed:
            self.unarmed.pop().rearm()

    def patch_asyncio(self, base_events: Any) -> None:
        class TimerHandle(base_events.events.TimerHandle):  # type: ignore[misc]
            timer: _LoopTimer | None = None

            def cancel(self) -> None:
                if self.timer:
                    self.timer.cancel()
                    self.timer = None
                base_events.events.Handle.cancel(self)

        self._handle_class = TimerHandle
        loop_class = base_events.BaseEventLoop

        @wrap(loop_class, "call_at")
        def _call_at(
            original: Function, loop: Any, when: Any, callback: Any, *args: Any, context: Any = None
        ) -> Any:
            if when is None or when <= now() or loop.is_closed():
                return original(loop, when, callback, *args, context=context)
            handle = TimerHandle(when, callback, args, loop, context)
            handle.timer = _LoopTimer(
                self, loop, handle, lambda left, ring: original(loop, now() + left, ring)
            )
            return handle

        @wrap(loop_class, "run_forever")
        def _run_forever(original: Function, loop: Any) -> None:
            with self._running(loop, lambda: loop._ready):
                original(loop)

        @wrap(loop_class, "_run_once")
        def _run_once(original: Function, loop: Any) -> None:
            if not loop._ready:
                self.clock.step(lambda: loop._ready)
            original(loop)

    def patch_uvloop(self, uvloop: Any) -> None:
        loop_class = uvloop.Loop
        loop_class.time = lambda _: now()
        call_soon = loop_class.call_soon
        # uvloop hides its callbacks, so a marker follows them. By loop: whether any has been added after it.
        markers: dict[Any, bool] = {}

        def on_marker(loop: Any) -> None:
            if markers.pop(loop, False):
                markers[loop] = False
                call_soon(loop, on_marker, loop)
            else:
                self.clock.step(lambda: loop in markers)

        @wrap(loop_class, "call_soon", "call_soon_threadsafe")
        def _call_soon(original: Function, loop: Any, *args: Any, **kwargs: Any) -> Any:
            handle = original(loop, *args, **kwargs)
            markers[loop] = has_marker = loop in markers
            if not has_marker:
                original(loop, on_marker, loop)
            return handle

        call_later = loop_class.call_later

        def call_at(loop: Any, when: float, callback: Any, *args: Any, context: Any = None) -> Any:
            if when <= now() or loop.is_closed():
                return call_later(loop, 0, callback, *args, context=context)
            handle = self._handle_class(when, callback, args, loop, context)
            handle.timer = _LoopTimer(self, loop, handle, lambda left, ring: call_later(loop, left, ring))
            return handle

        loop_class.call_at = call_at
        loop_class.call_later = lambda loop, delay, *args, **kwargs: call_at(
            loop, now() + delay, *args, **kwargs
        )

        @wrap(loop_class, "run_forever")
        def _run_uvloop(original: Function, loop: Any) -> None:
            with self._running(loop, lambda: loop in markers):
                original(loop)

    @contextlib.contextmanager
    def _running(self, loop: Any, has_ready: Callable[[], object]) -> Iterator[None]:
        ident = get_ident()
        # The loop refuses a second run, and the first goes on.
        is_first = ident not in self.running
        if is_first:
            self.running[ident], self.clock.activity.loops[ident] = loop, has_ready
        try:
            yield
        finally:
            if is_first:
                del self.running[ident], self.clock.activity.loops[ident]


def track_loops(clock: Clock) -> None:
    loops = _Loops(clock)
    clock.rearmers.append(loops.rearm)
    after_import("asyncio.base_events", loops.patch_asyncio)
    after_import("uvloop", loops.patch_uvloop)
