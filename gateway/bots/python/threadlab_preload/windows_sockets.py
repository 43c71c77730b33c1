"""On Windows asyncio dials in C, and a socket pair is made of a server and a client. Both are fitted to the guards."""

from __future__ import annotations

import _socket
import socket
from typing import Any

from .monitor import Monitor
from .patching import Function, after_import, wrap
from .policy import Policy
from .settings import LOOPBACK
from .sockets import Sockets


def guard_windows_sockets(sockets: Sockets, policy: Policy, monitor: Monitor) -> None:
    @wrap(socket, "socketpair")
    def _pair(*_args: object, **_kwargs: object) -> tuple[socket.socket, socket.socket]:
        """Every event loop makes one, which must not be taken for the bot's webhook."""
        server, client = _socket.socket(), socket.socket()
        try:
            server.bind((LOOPBACK, 0))
            server.listen()
            with policy.opened(server.getsockname()[1]):
                _socket.socket.connect(client, server.getsockname())
            while True:
                descriptor, peer = server._accept()  # type: ignore[attr-defined]
                accepted = socket.socket(fileno=descriptor)
                # Another program may have found the port first.
                if peer == _socket.socket.getsockname(client):
                    return accepted, client
                accepted.close()
        finally:
            server.close()

    def patch(windows_events: Any) -> None:
        proactor = windows_events.IocpProactor

        @wrap(proactor, "connect")
        def _connect(original: Function, self: Any, sock: socket.socket, address: Any) -> Any:
            target = sockets.address_for(sock, address)
            sockets.note_dialled(*target[:2])
            if not sockets.is_led_to_proxy(address[1], target[1]):
                return original(self, sock, target)
            sockets.dial_proxy(sock, target)
            connected = self._loop.create_future()
            connected.set_result(sock)
            return connected

        @wrap(proactor, "sendto")
        def _sendto(
            original: Function, self: Any, sock: Any, data: Any, flags: int = 0, addr: Any = None
        ) -> Any:
            if addr:
                sockets.check(*addr[:2])
            return original(self, sock, data, flags, addr)

        @wrap(proactor, "connect_pipe")
        def _connect_pipe(original: Function, self: Any, address: str) -> Any:
            sockets.check_path(address)
            return original(self, address)

        @wrap(proactor, "accept")
        def _accept(original: Function, self: Any, listener: socket.socket) -> Any:
            accepted = original(self, listener)
            accepted.add_done_callback(lambda done: None if done.cancelled() else monitor.announce_bot())
            return accepted

    after_import("asyncio.windows_events", patch)
