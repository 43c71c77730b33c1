"""Which calls the gateway wants to read, because they may be for a model or a stub. See network/intercepts.ts."""

from __future__ import annotations

import contextlib
import json
import re
from collections import deque

_URL = re.compile(r"(https?)://(?:[^/?#]*@)?(\[.*?\]|[^/:?#]+)(?::(\d+))?([^#]*)", re.IGNORECASE)
_THIS_MACHINE = re.compile(r"localhost|(::ffff:)?127(\.\d+){3}|::1?|0\.0\.0\.0")
_USUAL_PORTS = {"http": 80, "https": 443}
_MAX_NOTED = 50


def _name_of(host: str) -> str:
    name = host.lower().strip("[]").removesuffix(".")
    return "localhost" if _THIS_MACHINE.fullmatch(name) else name


class Intercepts:
    def __init__(self, path: str, gateway_ports: tuple[int, ...]) -> None:
        self._path = path
        self._gateway_ports = gateway_ports
        self._patterns: dict[str, list[str]] = {"urls": [], "addresses": []}
        self._noted: deque[tuple[tuple[str, int], dict[str, str]]] = deque(maxlen=_MAX_NOTED)

    def origin_of(self, method: str, url: str) -> tuple[str, str] | None:
        """The origin and the path of a call that the gateway wants. Any other is noted, for a refusal to name."""
        parts = _URL.match(url)
        if not parts:
            return None
        scheme, host, path = parts[1].lower(), parts[2], f"/{parts[4].removeprefix('/')}"
        name, port = _name_of(host), int(parts[3] or _USUAL_PORTS[scheme])
        if name == "localhost" and port in self._gateway_ports:
            return None
        own_port = "" if port == _USUAL_PORTS[scheme] else f":{port}"
        if self._matches("urls", f"{scheme}://{name}{own_port}{path}"):
            return f"{scheme}://{host}{own_port}", path
        call = (name, port), {"method": method, "url": f"{scheme}://{host}{own_port}{path}"}
        if call not in self._noted.copy():
            self._noted.append(call)
        return None

    def has_address(self, host: str, port: int) -> bool:
        return port not in self._gateway_ports and self._matches("addresses", f"{_name_of(host)}:{port}")

    def take_request(self, host: str, port: int | None) -> dict[str, str] | None:
        """The call that a connection is most likely for."""
        for call in self._noted.copy():
            if call[0] == (_name_of(host), port):
                # Another thread may have taken it.
                with contextlib.suppress(ValueError):
                    self._noted.remove(call)
                return call[1]
        return None

    def _matches(self, kind: str, text: str) -> bool:
        # A stub can be added at any time. While the gateway writes the file, the last patterns stand.
        with contextlib.suppress(OSError, ValueError), open(self._path, "rb") as file:
            self._patterns = json.load(file)
        return any(re.search(pattern, text, re.IGNORECASE) for pattern in self._patterns[kind])
