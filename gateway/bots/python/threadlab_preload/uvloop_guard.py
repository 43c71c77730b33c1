"""uvloop resolves, dials, listens and spawns in C, so each of those is passed through the guards here."""

from __future__ import annotations

import os
import socket
from typing import Any

from .children import Protect
from .monitor import Monitor
from .patching import Function, after_import, wrap
from .sockets import Sockets
from .start_up import report_listening


def guard_uvloop(sockets: Sockets, monitor: Monitor, protect: Protect) -> None:
    def patch(uvloop: Any) -> None:
        import asyncio

        loop_class = uvloop.Loop
        loop_class.getaddrinfo = asyncio.BaseEventLoop.getaddrinfo

        @wrap(loop_class, "create_connection")
        async def _connect(
            original: Function,
            loop: Any,
            protocol_factory: Any,
            host: Any = None,
            port: Any = None,
            **kwargs: Any,
        ) -> Any:
            if host is not None or port is not None:
                if kwargs.get("ssl") and kwargs.get("server_hostname") is None:
                    kwargs["server_hostname"] = host
                asked_port = _number_of(port)
                host, port = sockets.destination(host or "localhost", asked_port)
                sockets.note_dialled(host, port)
                if sockets.is_led_to_proxy(asked_port, port):
                    kwargs["sock"] = socket.socket()
                    sockets.dial_proxy(kwargs["sock"], (host, port))
                    host = port = None
            return await original(loop, protocol_factory, host, port, **kwargs)

        @wrap(loop_class, "create_unix_connection")
        async def _connect_path(
            original: Function, loop: Any, protocol_factory: Any, path: Any = None, **kwargs: Any
        ) -> Any:
            if path is not None:
                sockets.check_path(path)
            return await original(loop, protocol_factory, path, **kwargs)

        @wrap(loop_class, "create_datagram_endpoint")
        async def _datagrams(
            original: Function,
            loop: Any,
            protocol_factory: Any,
            local_addr: Any = None,
            remote_addr: Any = None,
            **kwargs: Any,
        ) -> Any:
            if isinstance(remote_addr, tuple):
                sockets.check(remote_addr[0], _number_of(remote_addr[1]))
            elif remote_addr:
                sockets.check_path(remote_addr)
            transport, protocol = await original(
                loop,
                lambda: _CheckedDatagrams(protocol_factory(), sockets),
                local_addr,
                remote_addr,
                **kwargs,
            )
            return _CheckedTransport(transport, sockets), protocol.protocol

        @wrap(loop_class, "create_server")
        async def _listen(original: Function, *args: Any, **kwargs: Any) -> Any:
            server = await original(*args, **kwargs)
            for sock in server.sockets:
                report_listening(monitor, sock)
            monitor.announce_bot()
            return server

        @wrap(loop_class, "subprocess_exec", "subprocess_shell")
        async def _spawn(original: Function, *args: Any, env: Any = None, **kwargs: Any) -> Any:
            return await original(*args, env=protect(os.environ if env is None else env), **kwargs)

    after_import("uvloop", patch)


def _number_of(port: Any) -> int:
    return int(port or 0) if str(port or 0).isdigit() else socket.getservbyname(port)


class _CheckedTransport:
    """A datagram names its own address, and the class of uvloop's transport cannot be patched."""

    def __init__(self, transport: Any, sockets: Sockets) -> None:
        self._transport = transport
        self._sockets = sockets

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def sendto(self, data: bytes, addr: Any = None) -> None:
        if isinstance(addr, tuple):
            self._sockets.check(*addr[:2])
        elif addr:
            self._sockets.check_path(addr)
        self._transport.sendto(data, addr)


class _CheckedDatagrams:
    def __init__(self, protocol: Any, sockets: Sockets) -> None:
        self.protocol = protocol
        self._sockets = sockets

    def __getattr__(self, name: str) -> Any:
        return getattr(self.protocol, name)

    def connection_made(self, transport: Any) -> None:
        self.protocol.connection_made(_CheckedTransport(transport, self._sockets))
