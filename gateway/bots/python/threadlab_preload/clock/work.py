"""Keeps note of calls, queries and child processes."""

from __future__ import annotations

import contextlib
import os
import socket
import sys
from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any
from weakref import WeakKeyDictionary

from ..patching import Function, after_import, wrap
from ..policy import Policy, canonical_host
from .activity import GATEWAY_CALL, Task
from .dates import real_now
from .moves import Clock
from .threads import call_while_waiting

_BODY = Task("wait", "the rest of a response")
_QUERY = Task("wait", "an answer from a database")
_CONNECTION = Task("wait", "a connection")
_UVLOOP_CONNECTIONS = Task("loop", "connections that uvloop holds")
# Clients whose sockets are out of sight, as all are under uvloop: a module, its class, and the methods that wait.
_ASYNC_QUERIES = (
    ("asyncpg.connection", "Connection", ("_do_execute", "execute")),
    ("psycopg.connection_async", "AsyncConnection", ("wait",)),
    ("redis.asyncio.client", "Redis", ("execute_command",)),
)


class _Work:
    def __init__(self, clock: Clock, policy: Policy) -> None:
        self._clock, self._policy = clock, policy
        self._awaited: dict[object, Task] = {}
        # By socket: what a read there waits for.
        self._clients: WeakKeyDictionary[Any, Task | None] = WeakKeyDictionary()
        self._listening: set[int] = set()
        # Those of an event loop that have written, and have read nothing since.
        self._asking: dict[Any, Task] = {}
        # The transports of uvloop, which reads and writes in C.
        self._unseen: dict[Any, Task] = {}
        self._children: list[Any] = []

    def tasks(self) -> list[Task]:
        tasks = list(self._awaited.copy().values())
        seen_calls = tasks.count(GATEWAY_CALL)
        for sock, task in self._asking.copy().items():
            if sock.fileno() < 0:
                self._asking.pop(sock, None)
            elif task != GATEWAY_CALL or (seen_calls := seen_calls - 1) < 0:
                tasks.append(task)
        for transport, task in self._unseen.copy().items():
            if transport.is_closing() or (task.kind == "child" and transport.get_returncode() is not None):
                self._unseen.pop(transport, None)
            else:
                tasks.append(task)
        # A launcher's children are the bot itself.
        if self._clock.is_bot():
            tasks += [Task("child", f"child process {pid}") for pid in self._child_pids()]
        return tasks

    def _child_pids(self) -> list[int]:
        forked = getattr(sys.modules.get("multiprocessing.process"), "_children", ())
        popens = (*self._children, *(each._popen for each in list(forked)))
        return [child.pid for child in popens if child and _is_alive(child)]

    def _begin(self, task: Task) -> None:
        if task == GATEWAY_CALL:
            self._clock.before_call()
        else:
            self._clock.activity.operations += 1
            self._clock.activity.queried_at = real_now()

    @contextlib.contextmanager
    def _awaiting(self, task: Task) -> Iterator[None]:
        key = object()
        self._awaited[key] = task
        try:
            if task not in (_BODY, _CONNECTION):
                self._begin(task)
            yield
        finally:
            del self._awaited[key]
            self._clock.activity.operations += 1

    def _track(self, owner: object, names: tuple[str, ...], task_of: Callable[..., Task]) -> None:
        @wrap(owner, *names)
        async def _(original: Function, *args: Any, **kwargs: Any) -> Any:
            with self._awaiting(task_of(*args, **kwargs)):
                return await original(*args, **kwargs)

    def _call_to(self, host: str, port: int | None, path: str) -> Task:
        name, policy = canonical_host(host), self._policy
        if policy.is_gateway(name, port or 0) or policy.is_for_platform(name, path):
            return GATEWAY_CALL
        return Task("call", f"a call to {name}" if port in (None, 80, 443) else f"a call to {name}:{port}")

    def _task_of(self, sock: Any) -> Task | None:
        """What a read there waits for. None for datagrams, a server's end, and a pair such as a loop wakes itself with."""
        if sock not in self._clients:
            try:
                near, far = sock.getsockname(), sock.getpeername()
            except OSError:
                return None
            task: Task | None = None
            if sock.type != socket.SOCK_STREAM:
                pass
            elif not isinstance(far, tuple):
                task = Task("wait", "an answer from a local socket") if far else None
            elif self._policy.is_gateway(far[0], far[1]):
                task = GATEWAY_CALL
            # TLS takes a socket over under another object, so a server's end is known by its port.
            elif near[1] not in self._listening and not self._policy.is_threadlabs(far[1]):
                task = Task("wait", f"an answer from port {far[1]}")
            self._clients[sock] = task
        return self._clients[sock]

    def _track_sockets(self, owner: object, writes: tuple[str, ...], reads: tuple[str, ...]) -> None:
        @wrap(owner, *writes)
        def _write(original: Function, sock: Any, *args: Any, **kwargs: Any) -> Any:
            if task := self._task_of(sock):
                self._begin(task)
                if sock.gettimeout() == 0:
                    self._asking[sock] = task
            return original(sock, *args, **kwargs)

        @wrap(owner, *reads)
        def _read(original: Function, sock: Any, *args: Any, **kwargs: Any) -> Any:
            task = self._task_of(sock)
            if sock.gettimeout() != 0:
                return call_while_waiting(self._clock, lambda _: task, original, sock, *args, **kwargs)
            received = original(sock, *args, **kwargs)
            self._asking.pop(sock, None)
            return received

    def track(self) -> None:
        self._clock.activity.sources.append(self.tasks)
        self._track_sockets(socket.socket, ("send", "sendall", "sendmsg"), ("recv", "recv_into"))
        after_import("ssl", lambda ssl: self._track_sockets(ssl.SSLSocket, ("send",), ("read",)))
        after_import("asyncio.selector_events", self._patch_selector_loop)
        after_import("asyncio.windows_events", self._patch_proactor)
        after_import("uvloop", self._patch_uvloop)
        after_import("subprocess", self._patch_subprocess)
        after_import("aiohttp", self._patch_aiohttp)
        for name in ("httpx", "httpx2"):
            after_import(name, self._patch_httpx)
        for module, owner, names in _ASYNC_QUERIES:
            self._track_queries(module, owner, names)

        @wrap(socket.socket, "accept")
        def _accept(original: Function, sock: socket.socket) -> Any:
            if isinstance(address := sock.getsockname(), tuple):
                self._listening.add(address[1])
            return original(sock)

        @wrap(socket, "socketpair")
        def _pair(original: Function, *args: Any, **kwargs: Any) -> Any:
            pair = original(*args, **kwargs)
            self._clients.update(dict.fromkeys(pair))
            return pair

    def _track_queries(self, module: str, owner: str, names: tuple[str, ...]) -> None:
        after_import(
            module, lambda loaded: self._track(getattr(loaded, owner, None), names, lambda *_, **__: _QUERY)
        )

    def _patch_selector_loop(self, module: Any) -> None:
        self._track(module.BaseSelectorEventLoop, ("sock_connect",), lambda *_, **__: _CONNECTION)

    def _patch_proactor(self, module: Any) -> None:
        """The loop of Windows reads and writes in C."""
        self._track(module.ProactorEventLoop, ("sock_connect",), lambda *_, **__: _CONNECTION)

        @wrap(module.IocpProactor, "send")
        def _write(original: Function, proactor: Any, sock: Any, *args: Any) -> Any:
            if isinstance(sock, socket.socket) and (task := self._task_of(sock)):
                self._begin(task)
                self._asking[sock] = task
            return original(proactor, sock, *args)

        @wrap(module.IocpProactor, "recv", "recv_into")
        def _read(original: Function, proactor: Any, sock: Any, *args: Any) -> Any:
            received = original(proactor, sock, *args)
            received.add_done_callback(lambda _: self._asking.pop(sock, None))
            return received

        @wrap(module.IocpProactor, "accept")
        def _accept(original: Function, proactor: Any, listener: socket.socket) -> Any:
            self._listening.add(listener.getsockname()[1])
            return original(proactor, listener)

    def _patch_uvloop(self, uvloop: Any) -> None:
        @wrap(uvloop.Loop, "create_connection", "create_unix_connection")
        async def _connect(original: Function, *args: Any, **kwargs: Any) -> Any:
            with self._awaiting(_CONNECTION):
                transport, protocol = await original(*args, **kwargs)
            far = transport.get_extra_info("peername")
            if not (isinstance(far, tuple) and self._policy.is_gateway(far[0], far[1])):
                self._unseen[transport] = _UVLOOP_CONNECTIONS
            return transport, protocol

        @wrap(uvloop.Loop, "subprocess_exec", "subprocess_shell")
        async def _spawn(original: Function, *args: Any, **kwargs: Any) -> Any:
            self._clock.before_call()
            with self._awaiting(_CONNECTION):
                transport, protocol = await original(*args, **kwargs)
            self._unseen[transport] = Task("child", f"child process {transport.get_pid()}")
            return transport, protocol

    def _patch_subprocess(self, subprocess: Any) -> None:
        @wrap(subprocess.Popen, "__init__")
        def _(original: Function, child: Any, *args: Any, **kwargs: Any) -> None:
            self._clock.before_call()
            original(child, *args, **kwargs)
            self._children = [*filter(_is_alive, self._children), child]

    def _patch_aiohttp(self, aiohttp: Any) -> None:
        def task_of(session: Any, _method: str, str_or_url: Any, **_: Any) -> Task:
            url = session._build_url(str_or_url)
            return self._call_to(url.host or "", url.port, url.raw_path)

        self._track(aiohttp.ClientSession, ("_request",), task_of)
        self._track(aiohttp.StreamReader, ("_wait",), lambda *_, **__: _BODY)

    def _patch_httpx(self, httpx: Any) -> None:
        def task_of(_client: Any, request: Any, **_: Any) -> Task:
            return self._call_to(request.url.host, request.url.port, request.url.path)

        self._track(httpx.AsyncClient, ("send",), task_of)

        @wrap(httpx.Response, "aiter_raw")
        async def _body(original: Function, *args: Any, **kwargs: Any) -> AsyncIterator[bytes]:
            chunks = original(*args, **kwargs)
            try:
                while True:
                    with self._awaiting(_BODY):
                        chunk = await chunks.__anext__()
                    yield chunk
            except StopAsyncIteration:
                return
            finally:
                await chunks.aclose()


def _is_alive(child: Any) -> bool:
    """This leaves the exit status for whoever waits for it, which `poll` does only on Windows."""
    if sys.platform == "win32":
        return child.poll() is None
    if child.returncode is not None or not hasattr(os, "waitid"):
        return child.returncode is None
    try:
        return not os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return False


def track_work(clock: Clock, policy: Policy) -> None:
    _Work(clock, policy).track()
