"""Leads a socket for a simulated host to the gateway, and refuses any other that is not allowed.

A name that may not be looked up resolves to a placeholder address. So no name server is asked, and the
connection that follows is judged by its name and its port.
"""

from __future__ import annotations

import _socket
import errno
import itertools
import os
import re
import socket
import sys
from typing import Any

from .monitor import Monitor
from .moved_ports import MovedPorts
from .patching import Function, after_import, wrap
from .policy import Policy, canonical_host, is_address
from .settings import LOOPBACK
from .start_up import socket_path

_INTERNET = (socket.AF_INET, socket.AF_INET6)
_UNIX = getattr(socket, "AF_UNIX", None)
_THIS_MACHINE = re.compile(r"|localhost|(::ffff:)?127(\.\d+){3}|::1?|0\.0\.0\.0")
# Werkzeug learns its own address by connecting a datagram socket here. It needs no host, so none is reported.
_ADDRESS_PROBE_HOSTS = ("10.253.155.219", "fd31:f903:5ab5:1::1")
_ADDRESS_PROBE_PORT = 58162


class Sockets:
    def __init__(self, policy: Policy, monitor: Monitor, moved: MovedPorts) -> None:
        self._policy = policy
        self._monitor = monitor
        self._moved = moved
        self._placeholders: dict[str, str] = {}
        self._names_of_placeholders: dict[str, str] = {}
        self._names_of_addresses: dict[str, set[str]] = {}
        self._numbers = itertools.count(1)

    def check(self, host: str | bytes, port: int) -> None:
        name = self._name_of(host) or "localhost"
        # An address is judged by the name that it was looked up for.
        names = sorted(self._names_of_addresses.get(name, ()))
        listed = [each for each in names if self._policy.is_listed(each, port)]
        self._policy.check([*listed, *names, name][0], port)

    def check_path(self, path: Any) -> None:
        text = os.fsdecode(path if isinstance(path, (str, os.PathLike)) else bytes(path))
        self._policy.check(socket_path(text))

    def check_lookup(self, host: str | bytes) -> None:
        if not self._policy.may_look_up(self._name_of(host)):
            self._policy.check(self._name_of(host))

    def name_to_resolve(self, host: Any) -> Any:
        """The host itself, or its placeholder."""
        name = canonical_host(host or "")
        if is_address(name) or self._policy.may_look_up(name):
            return host
        if name not in self._placeholders:
            # It is on loopback, so that code that dials it past the guard does not leave the machine.
            high, low = divmod(next(self._numbers), 250)
            address = f"127.{100 + high // 256}.{high % 256}.{low + 1}"
            self._placeholders[name], self._names_of_placeholders[address] = address, name
        return self._placeholders[name]

    def destination(self, host: str | bytes, port: int) -> tuple[Any, int]:
        """Where a stream that is meant for this host goes."""
        name = self._name_of(host)
        # An allowed host may be wanted for what the proxy does not pass on, such as a WebSocket.
        is_intercepted = not self._policy.is_listed(name, port) and self._policy.intercepts.has_address(
            name, port
        )
        if self._policy.is_simulated(name) or is_intercepted:
            return LOOPBACK, self._policy.proxy_port
        if _THIS_MACHINE.fullmatch(name):
            port = self._moved.real_of(port) or port
        self.check(host, port)
        # The owner may have allowed it since it was given a placeholder.
        return (name if host in self._names_of_placeholders else host), port

    def is_led_to_proxy(self, asked_port: int, port: int) -> bool:
        return asked_port != port == self._policy.proxy_port

    def dial_proxy(self, sock: socket.socket, address: Any) -> None:
        """Connects at once, as loopback does, so that the proxy's password goes before the bot's own bytes."""
        timeout = sock.gettimeout()
        sock.setblocking(True)
        try:
            _socket.socket.connect(sock, address)
            _socket.socket.sendall(sock, self._policy.proxy_password.encode())
        finally:
            sock.settimeout(timeout)

    def note_dialled(self, host: str | bytes, port: int) -> None:
        if self._policy.is_gateway(canonical_host(host), port):
            self._monitor.announce_bot()

    def guard(self) -> None:
        sys.addaudithook(self._audit)
        after_import("socks", self._patch_pysocks)

        @wrap(socket, "getaddrinfo")
        def _getaddrinfo(
            original: Function,
            host: Any,
            port: Any,
            family: int = 0,
            type: int = 0,
            proto: int = 0,
            flags: int = 0,
        ) -> Any:
            # Libraries pass this flag to learn whether a host is an address.
            target = host if flags & socket.AI_NUMERICHOST else self.name_to_resolve(host)
            if flags & socket.AI_NUMERICHOST and not is_address(canonical_host(host or LOOPBACK)):
                raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
            if target is not host:
                # AI_ADDRCONFIG finds nothing on a machine that has only loopback.
                return original(target, port, socket.AF_INET, type, proto, 0)
            found = original(host, port, family, type, proto, flags)
            self._remember(host, [address[0] for *_, address in found])
            return found

        @wrap(socket, "gethostbyname", "gethostbyname_ex")
        def _gethostbyname(original: Function, host: Any) -> Any:
            target = self.name_to_resolve(host)
            found = original(target)
            if target is host:
                self._remember(host, [found] if isinstance(found, str) else found[2])
            return found

        # Python looks a name up before it raises the audit event, so these check first.
        @wrap(socket.socket, "connect", "connect_ex")
        def _connect(original: Function, sock: socket.socket, address: Any) -> Any:
            try:
                target = self.address_for(sock, address)
                if target is address or not self.is_led_to_proxy(address[1], target[1]):
                    return original(sock, target)
                self.dial_proxy(sock, target)
                return None if original.__name__ == "connect" else 0
            except ConnectionRefusedError:
                if original.__name__ == "connect":
                    raise
                return errno.ECONNREFUSED

        @wrap(socket.socket, "sendto")
        def _sendto(original: Function, sock: socket.socket, *args: Any) -> Any:
            self._check_address(sock, args[-1])
            return original(sock, *args)

    def _name_of(self, host: str | bytes) -> str:
        name = canonical_host(host)
        return self._names_of_placeholders.get(name, name)

    def _remember(self, host: Any, addresses: list[str]) -> None:
        name = canonical_host(host or "")
        if not is_address(name) and name not in ("", "localhost"):
            for address in addresses:
                self._names_of_addresses.setdefault(canonical_host(address), set()).add(name)

    def address_for(self, sock: socket.socket, address: Any) -> Any:
        if sock.family not in _INTERNET or not isinstance(address, tuple):
            return address
        if sock.type != socket.SOCK_STREAM:
            if address[1] == _ADDRESS_PROBE_PORT and address[0] in _ADDRESS_PROBE_HOSTS:
                raise OSError(errno.ENETUNREACH, os.strerror(errno.ENETUNREACH))
            self._check_address(sock, address)
            return address
        host, port = self.destination(*address[:2])
        if host == LOOPBACK and sock.family == socket.AF_INET6:
            host = f"::ffff:{LOOPBACK}"
        return host, port, *address[2:]

    def _check_address(self, sock: socket.socket, address: Any) -> None:
        if sock.family in _INTERNET and isinstance(address, tuple):
            self.check(*address[:2])
        elif sock.family == _UNIX and address is not None:
            self.check_path(address)

    def _audit(self, event: str, args: tuple[Any, ...]) -> None:
        """The last word, which also holds for `_socket` and for what replaces the socket module, as gevent does."""
        if not event.startswith("socket."):
            return
        if event in ("socket.connect", "socket.sendto", "socket.sendmsg"):
            self._check_address(*args)
            if args[0].family in _INTERNET and args[1]:
                self.note_dialled(*args[1][:2])
        elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
            if args[0] and not is_address(canonical_host(args[0])):
                self.check_lookup(args[0])
        elif event == "socket.gethostbyaddr" and not self._policy.may_look_up(canonical_host(args[0])):
            # `getfqdn` expects this error, and does without the name.
            raise socket.herror(1, "Unknown host")

    def _patch_pysocks(self, socks: Any) -> None:
        """A bot can make PySocks its class for every socket, those to the gateway included."""

        @wrap(getattr(socks, "socksocket", None), "connect")
        def _(original: Function, sock: Any, address: Any, *args: Any, **kwargs: Any) -> Any:
            name = self._name_of(address[0])
            if self._policy.is_platform(name) or self._policy.is_gateway(name, address[1]):
                sock.set_proxy()
            return original(sock, address, *args, **kwargs)
