"""Tells the gateway what a bot needs in order to start: its port, a missing variable, an answer."""

from __future__ import annotations

import builtins
import os
import socket
import sys
from typing import Any

from .monitor import Monitor
from .patching import Function, after_import, wrap


def report_ports(monitor: Monitor) -> None:
    @wrap(socket.socket, "listen")
    def _listen(original: Function, sock: socket.socket, *args: Any) -> None:
        original(sock, *args)
        report_listening(monitor, sock)

    # A reloader or gunicorn's master listens too, but leaves the requests to its child.
    @wrap(socket.socket, "accept")
    def _accept(original: Function, sock: socket.socket) -> Any:
        accepted = original(sock)
        if _is_tcp_server(sock):
            monitor.announce_bot()
        return accepted


def report_listening(monitor: Monitor, sock: Any) -> None:
    if _is_tcp_server(sock):
        monitor.tell("listening", sock.getsockname()[1])
    elif path := sock.getsockname():
        monitor.tell("listeningAt", socket_path(os.fsdecode(path)))


def socket_path(address: str) -> str:
    """A Unix socket as the gateway names it. An abstract one begins with "@"."""
    return f"@{address[1:]}" if address.startswith("\0") else os.path.abspath(address)


def _is_tcp_server(sock: Any) -> bool:
    return sock.family in (socket.AF_INET, socket.AF_INET6)


def report_missed_variables(monitor: Monitor) -> None:
    told: set[str] = set()

    @wrap(type(os.environ), "__getitem__")
    def _(original: Function, environ: Any, name: Any) -> Any:
        try:
            return original(environ, name)
        except KeyError:
            if isinstance(name, str) and name not in told:
                told.add(name)
                monitor.tell("missedVariable", name)
            raise


def report_prompts(monitor: Monitor) -> None:
    def ask(question: object, read: Function, *args: Any, **kwargs: Any) -> Any:
        monitor.tell("prompting", str(question))
        try:
            return read(*args, **kwargs)
        finally:
            monitor.tell("prompting", None)

    @wrap(builtins, "input")
    def _input(original: Function, prompt: object = "") -> Any:
        return ask(prompt, original, prompt)

    def patch_getpass(getpass: Any) -> None:
        @wrap(getpass, "getpass")
        def _(original: Function, prompt: str = "Password: ", *args: Any, **kwargs: Any) -> Any:
            # On Windows it would read from a console, which the bot does not have.
            if sys.platform == "win32":
                return input(prompt)
            return ask(prompt, original, prompt, *args, **kwargs)

    after_import("getpass", patch_getpass)
