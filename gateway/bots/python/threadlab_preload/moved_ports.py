"""Gives a server a free port in place of a fixed one. The folder is that of redirect/moved-ports.ts."""

from __future__ import annotations

import contextlib
import os
import socket
import weakref
from typing import Any

from .patching import Function, wrap

_INTERNET = (socket.AF_INET, socket.AF_INET6)


class MovedPorts:
    def __init__(self, folder: str | None) -> None:
        self._folder = folder or ""

    def real_of(self, port: int) -> int | None:
        return next((real for asked, real in self._pairs() if asked == port), None)

    def move(self) -> None:
        if not self._folder:
            return
        # Each socket that has moved a port, with its process and its file.
        movers: weakref.WeakKeyDictionary[socket.socket, tuple[int, str]] = weakref.WeakKeyDictionary()
        real_name = socket.socket.getsockname

        @wrap(socket.socket, "bind")
        def _bind(original: Function, sock: socket.socket, address: Any) -> None:
            asked = address[1] if _is_tcp(sock) and isinstance(address, tuple) and len(address) > 1 else None
            if not isinstance(asked, int) or not 0 < asked < 2**16:
                original(sock, address)
                return
            # A second socket meets the first, and so shares its port or fails, as it would have.
            known = self.real_of(asked)
            original(sock, (address[0], known or 0, *address[2:]))
            if not known:
                path = os.path.join(self._folder, f"{asked}-{real_name(sock)[1]}")
                os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
                movers[sock] = os.getpid(), path

        @wrap(socket.socket, "getsockname")
        def _getsockname(original: Function, sock: socket.socket) -> Any:
            name = original(sock)
            if not _is_tcp(sock):
                return name
            return (
                name[0],
                next((asked for asked, real in self._pairs() if real == name[1]), name[1]),
                *name[2:],
            )

        # A library may only be trying the port, for another program to take.
        @wrap(socket.socket, "close")
        def _close(original: Function, sock: socket.socket) -> None:
            pid, path = movers.pop(sock, (None, ""))
            # A socket that has been detached lives on elsewhere, as in uvloop.
            if pid == os.getpid() and sock.fileno() >= 0:
                with contextlib.suppress(OSError):
                    os.remove(path)
            original(sock)

    def _pairs(self) -> list[tuple[int, ...]]:
        try:
            return [tuple(map(int, name.split("-"))) for name in os.listdir(self._folder)]
        except OSError:
            return []


def _is_tcp(sock: socket.socket) -> bool:
    return sock.family in _INTERNET and sock.type == socket.SOCK_STREAM
