"""Where the bot may connect. The gateway decides, so that every runtime has the same rule and message."""

from __future__ import annotations

import contextlib
import errno
import ipaddress
import os
import re
import socket
from collections.abc import Iterable, Iterator
from time import monotonic

from .intercepts import Intercepts
from .monitor import Monitor
from .settings import LOOPBACK, Settings

# One connection passes several guards, and need be asked about only once.
_PERMISSION_SECONDS = 1
_ENTRY = re.compile(r"(\[.*\]|[^:/\\]+):(\d+)")
_GATEWAY_HOSTS = (LOOPBACK, f"::ffff:{LOOPBACK}", "localhost")


def canonical_host(host: str | bytes) -> str:
    return os.fsdecode(host).lower().strip("[]").removesuffix(".")


def is_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True


class Policy:
    def __init__(self, settings: Settings, monitor: Monitor, debugger_ports: Iterable[int]) -> None:
        self.proxy_port = settings["proxy"]["port"]
        self.proxy_password = settings["proxy"]["password"]
        self.proxy_login = {"Proxy-Authorization": settings["proxyAuthorization"]}
        self.intercepts = Intercepts(settings["interceptsPath"], (settings["port"], self.proxy_port))
        self._settings = settings
        self._monitor = monitor
        self._open_ports = {settings["port"], self.proxy_port, settings["monitor"]["port"], *debugger_ports}
        self._permitted_until: dict[tuple[str, int | None], float] = {}

    def is_simulated(self, name: str) -> bool:
        return any("host" in route and re.search(route["host"], name) for route in self._settings["routes"])

    def is_platform(self, name: str) -> bool:
        domains = (domain for hosts in self._settings["blocked"] for domain in hosts["domains"])
        return self.is_simulated(name) or any(f".{name}".endswith(f".{domain}") for domain in domains)

    def is_for_platform(self, name: str, path: str) -> bool:
        """The proxy answers such a call, or refuses it if the bot is not on that platform."""
        routes = self._settings["routes"]
        paths = [route["path"] for route in routes if re.search(route.get("host", ""), name)]
        paths += [hosts["relay"]["path"] for hosts in self._settings["blocked"] if "relay" in hosts]
        return self.is_platform(name) or any(re.search(pattern, path, re.IGNORECASE) for pattern in paths)

    def is_gateway(self, name: str, port: int) -> bool:
        return name in _GATEWAY_HOSTS and port in (self._settings["port"], self.proxy_port)

    def is_threadlabs(self, port: int) -> bool:
        """Whether it is the port of the gateway, of its monitor, or of a debugger."""
        return port in self._open_ports

    @contextlib.contextmanager
    def opened(self, port: int) -> Iterator[None]:
        """For a server of the preload's own."""
        self._open_ports.add(port)
        try:
            yield
        finally:
            self._open_ports.discard(port)

    def may_look_up(self, name: str) -> bool:
        return name in ("", "localhost", socket.gethostname().lower()) or self.is_listed(name)

    def is_listed(self, name: str, port: int | None = None) -> bool:
        """Whether the settings allowed it when the bot started."""
        if self.is_platform(name):
            return False
        allow = self._settings["allow"]
        return allow == "open" or any(_allows(entry, name, port) for entry in allow)

    def check(self, host: str, port: int | None = None) -> None:
        """The `host` of a Unix socket is its path."""
        if host in _GATEWAY_HOSTS and port in self._open_ports:
            return
        now = monotonic()
        if self._permitted_until.get((host, port), 0) > now:
            return
        attempt = {"host": host, "port": port, "request": self.intercepts.take_request(host, port)}
        refusal = self._monitor.refusal_of(
            {key: value for key, value in attempt.items() if value is not None}
        )
        if refusal:
            raise ConnectionRefusedError(errno.ECONNREFUSED, refusal)
        self._permitted_until = {key: end for key, end in self._permitted_until.copy().items() if end > now}
        self._permitted_until[host, port] = now + _PERMISSION_SECONDS


def _allows(entry: str, name: str, port: int | None) -> bool:
    parts = _ENTRY.fullmatch(entry)
    host = canonical_host(parts[1] if parts else entry)
    is_host = name.endswith(host[1:]) if host.startswith("*.") else name == host
    return is_host and (not parts or port in (None, int(parts[2])))
