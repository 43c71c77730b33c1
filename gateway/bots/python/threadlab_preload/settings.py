"""What a launch tells the preload. See `Redirect` in redirect/settings.ts, and loader.ts for what is added."""

from __future__ import annotations

from typing import Literal, TypedDict

LOOPBACK = "127.0.0.1"


class MonitorAddress(TypedDict):
    port: int
    secret: str


class Proxy(TypedDict):
    port: int
    password: str
    caPath: str


class Route(TypedDict, total=False):
    host: str
    path: str


class RealHosts(TypedDict, total=False):
    domains: list[str]
    relay: Route


class Files(TypedDict):
    owner: str
    copy: str
    others: list[str]
    base: str


class ChildVariables(TypedDict):
    fixed: dict[str, str]
    # Each has the text that must come first in it, and what separates that from the rest.
    prefixed: dict[str, list[str]]


class RefusedLibrary(TypedDict):
    module: str
    client: str
    message: str


class StrictLibrary(TypedDict):
    module: str
    client: str
    shape: str
    standIn: str


class SignalTaker(TypedDict):
    module: str
    client: str
    methods: list[str]
    argument: str


class _Optional(TypedDict, total=False):
    files: Files
    runFolder: str
    leadPath: str
    portsFolder: str


class Settings(_Optional):
    port: int
    monitor: MonitorAddress
    proxy: Proxy
    proxyAuthorization: str
    browserFlags: list[str]
    routes: list[Route]
    blocked: list[RealHosts]
    allow: Literal["open"] | list[str]
    loaderPath: str
    interceptsPath: str
    bytecodeFolder: str
    childVariables: ChildVariables
    frozenMs: int
    signalTakers: list[SignalTaker]
    refusedLibraries: list[RefusedLibrary]
    strictLibraries: list[StrictLibrary]
