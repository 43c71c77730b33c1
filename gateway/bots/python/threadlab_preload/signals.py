"""Raises signals inside the bot, since Windows cannot send them. See redirect/signals.ts."""

from __future__ import annotations

import os
import socket
import sys
from _thread import get_ident
from collections.abc import Callable
from select import select
from time import monotonic
from typing import Any

from .patching import Function, after_import, wrap
from .settings import Settings, SignalTaker

# How long the main thread may wait for a socket before it looks for a signal.
_SLICE_SECONDS = 0.1


class Signals:
    def __init__(self, settings: Settings, on_heard: Callable[[], None]) -> None:
        self._frozen_ms = settings["frozenMs"]
        self._on_heard = on_heard
        self._main_thread = get_ident()
        # By signal: what an event loop is to do on it.
        self._loop_handlers: dict[int, Callable[[], None]] = {}
        # Python calls these from C, so they must be kept.
        self._pending_calls: list[object] = []
        if sys.platform == "win32":
            self._slice_reads()
            after_import("asyncio.events", self._patch_loops)
            for taker in settings["signalTakers"]:
                _ask_for_signals(taker)

    def raise_signal(self, name: str, wake: Callable[[int], None]) -> None:
        """Runs on the monitor's thread. `wake` ends a thread's wait for a moment, as a real signal would."""
        import signal

        if name == "SIGSTOP":
            self._freeze()
        if name in ("SIGSTOP", "SIGKILL"):
            os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
        number = signal.Signals[name]
        if handler := self._loop_handlers.get(number):
            handler()
        else:
            signal.raise_signal(number)
            # In the other order, the handler could run within that call, and its SystemExit would be lost.
            self._on_main_thread(self._on_heard)
            wake(self._main_thread)

    def _freeze(self) -> None:
        """A call through PyDLL keeps the interpreter's lock, so no other thread runs."""
        import ctypes

        ctypes.PyDLL("kernel32").Sleep(self._frozen_ms)

    def _on_main_thread(self, function: Callable[[], None]) -> None:
        """Python runs it where it runs a signal's handler, which a thread that is blocked in C never comes to."""
        import ctypes

        def run(_: object) -> int:
            function()
            return 0

        call = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_void_p)(run)
        self._pending_calls.append(call)
        ctypes.pythonapi.Py_AddPendingCall(call, None)

    def _slice_reads(self) -> None:
        """Nothing interrupts a read on Windows, so a long poll would keep the handler waiting."""

        @wrap(socket.socket, "recv", "recv_into")
        def _read(original: Function, sock: socket.socket, *args: Any, **kwargs: Any) -> Any:
            timeout, began = sock.gettimeout(), monotonic()
            if timeout != 0 and get_ident() == self._main_thread and sock.fileno() >= 0:
                while not select([sock], [], [], min(_SLICE_SECONDS, timeout or _SLICE_SECONDS))[0]:
                    if timeout is not None and monotonic() - began >= timeout:
                        # Python 3.9 tells this from TimeoutError.
                        raise socket.timeout("timed out")  # noqa: UP041
            return original(sock, *args, **kwargs)

    def _patch_loops(self, events: Any) -> None:
        """On Windows these are not implemented, and libraries then do without their graceful stop."""

        def add(loop: Any, number: int, callback: Function, *args: Any) -> None:
            def handle() -> None:
                if loop.is_closed():
                    os._exit(128 + number)
                loop.call_soon_threadsafe(self._on_heard)
                loop.call_soon_threadsafe(callback, *args)

            self._loop_handlers[number] = handle

        def remove(_loop: Any, number: int) -> bool:
            return self._loop_handlers.pop(number, None) is not None

        events.AbstractEventLoop.add_signal_handler = add
        events.AbstractEventLoop.remove_signal_handler = remove


def _ask_for_signals(taker: SignalTaker) -> None:
    def patch(module: Any) -> None:
        import signal

        @wrap(getattr(module, taker["client"], None), *taker["methods"])
        def _(original: Function, *args: Any, **kwargs: Any) -> Any:
            return original(*args, **{taker["argument"]: (signal.SIGINT, signal.SIGTERM), **kwargs})

    after_import(taker["module"], patch)
