"""The line that each process keeps to the gateway. Its calls are those of redirect/monitor-protocol.ts."""

from __future__ import annotations

import _sitebuiltins
import _socket
import atexit
import contextlib
import json
import os
import signal
import sys
from _thread import get_ident, start_new_thread
from select import select
from typing import Any

from .patching import Function, wrap
from .settings import LOOPBACK, MonitorAddress

# The reloaders of Werkzeug and Django set these, and their child asks to be restarted with this code.
_RELOADER_VARIABLES = ("WERKZEUG_RUN_MAIN", "RUN_MAIN")
_RELOAD_CODE = 3
# Once it has been asked for its tasks, the process looks at them this often, and tells of each change.
_LOOK_EVERY_SECONDS = 0.025
# Of the ids in `sys.monitoring`, debuggers, profilers and coverage have others reserved.
_MONITORING_TOOL = 4


def _encode(method: str, *args: object, **fields: str) -> bytes:
    """A request of birpc. It is answered only if it has an id, `i`."""
    return json.dumps({"t": "q", "m": method, "a": args, **fields}).encode() + b"\n"


class Monitor:
    def __init__(self, address: MonitorAddress, has_clock: bool) -> None:
        self._address = address
        self._has_clock = has_clock
        self._calls: dict[str, Function] = {}
        self._line: _socket.socket | None = None
        self.is_bot = False
        self._exit_code = 0

    def connect(self) -> None:
        self._open()
        self._report_exit()

    def serve(self, calls: dict[str, Function]) -> None:
        """Answers the gateway from a thread that `threading` does not list, so that nothing waits for its end."""
        self._calls = calls
        start_new_thread(self._answer, (self._line or self._open(),))
        if sys.platform != "win32":
            os.register_at_fork(after_in_child=self._leave_parents_line)

    def tell(self, method: str, *args: object) -> None:
        line = self._line or self._open()
        # Without the gateway the bot is about to be ended anyway.
        with contextlib.suppress(OSError):
            line.sendall(_encode(method, *args))

    def refusal_of(self, target: dict[str, object]) -> str | None:
        """Why the bot may not connect there. Each question has a line of its own, so threads need no lock."""
        answer = b""
        with contextlib.suppress(OSError), contextlib.closing(self._dial()) as line:
            line.sendall(_encode("refusalOf", self._address["secret"], target, i="1"))
            while not answer.endswith(b"\n") and (received := line.recv(4096)):
                answer += received
        refusal: str | None = json.loads(answer or "{}").get("r", "Threadlab's gateway gave no answer.")
        return refusal

    def announce_bot(self) -> None:
        """Tells the gateway that this process is the bot, and not one that only launches it."""
        if not self.is_bot:
            self.is_bot = True
            self.tell("isBot")

    def _answer(self, line: _socket.socket) -> None:
        unread, told = b"", None
        with contextlib.suppress(OSError, ValueError):
            while True:
                if told is not None and not select([line], [], [], _LOOK_EVERY_SECONDS)[0]:
                    if told != (told := self._calls["listTasks"]()):
                        self.tell("tasksChanged", told)
                    continue
                if not (received := self._receive(line)):
                    return
                *requests, unread = (unread + received).split(b"\n")
                for request in map(json.loads, requests):
                    result = self._calls[request["m"]](*request["a"])
                    if request["m"] == "listTasks":
                        told = result
                    line.sendall(json.dumps({"t": "s", "i": request["i"], "r": result}).encode() + b"\n")

    def _receive(self, line: _socket.socket) -> bytes:
        with contextlib.suppress(ConnectionError):
            if received := line.recv(65536):
                return received
        # Without the gateway, a watchdog on Windows has no other way to this process than a listing, which can fail.
        if sys.platform == "win32":
            self._calls["raiseSignal"]("SIGSTOP")
        return b""

    def _dial(self) -> _socket.socket:
        line = _socket.socket()
        with contextlib.suppress(OSError):
            # The bot may have set a default timeout.
            line.setblocking(True)
            line.setsockopt(_socket.IPPROTO_TCP, _socket.TCP_NODELAY, 1)
            line.connect((LOOPBACK, self._address["port"]))
        return line

    def _open(self) -> _socket.socket:
        line = self._line = self._dial()
        self.tell("hello", self._address["secret"], os.getpid(), self._has_clock)
        return line

    def _leave_parents_line(self) -> None:
        """The line must close when the parent ends, and the child has a clock of its own."""
        if self._line:
            self._line.close()
        self.is_bot = False
        start_new_thread(self._answer, (self._open(),))

    def _report_exit(self) -> None:
        """Python does not give an exit handler the code, so it is noted on the way there."""

        main_thread = get_ident()

        def note(code: object) -> None:
            self._exit_code = code if isinstance(code, int) else int(code is not None)

        @wrap(sys, "exit")
        def _exit(original: Function, code: object = None) -> None:
            note(code)
            original(code)

        @wrap(_sitebuiltins.Quitter, "__call__")
        def _quit(original: Function, quitter: object, code: object = None) -> None:
            note(code)
            original(quitter, code)

        def on_unwind(_code: object, _offset: int, error: BaseException) -> None:
            if isinstance(error, SystemExit) and get_ident() == main_thread and not sys._getframe(1).f_back:
                note(error.code)

        # Nothing else shows a bare `raise SystemExit(1)`.
        if sys.version_info >= (3, 12):
            sys.monitoring.use_tool_id(_MONITORING_TOOL, "threadlab")
            sys.monitoring.register_callback(_MONITORING_TOOL, sys.monitoring.events.PY_UNWIND, on_unwind)
            sys.monitoring.set_events(_MONITORING_TOOL, sys.monitoring.events.PY_UNWIND)

        @wrap(os, "_exit")
        def _exit_at_once(original: Function, status: int) -> None:
            self._tell_exit(status)
            original(status)

        def audit(event: str, args: tuple[Any, ...]) -> None:
            if event == "sys.excepthook":
                self._exit_code = 128 + signal.SIGINT if args[1] is KeyboardInterrupt else 1

        sys.addaudithook(audit)
        atexit.register(lambda: self._tell_exit(self._exit_code))

    def _tell_exit(self, code: int) -> None:
        is_reload = code == _RELOAD_CODE and any(name in os.environ for name in _RELOADER_VARIABLES)
        if self._line:
            self.tell("exiting", 0 if is_reload else code)
