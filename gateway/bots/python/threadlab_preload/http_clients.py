"""Hands the calls for a platform, a model or a stub to the gateway's proxy as plain HTTP, past the bot's own.

Here the path can be seen, so a call to a mirror is caught too, and the call can name its process. Clients that
are not patched here reach the gateway through sockets.py.
"""

from __future__ import annotations

import copy
import os
import re
import sys
from typing import Any

from .patching import Function, after_import, wrap
from .policy import Policy, canonical_host
from .settings import LOOPBACK

PID_HEADER = "x-threadlab-pid"
ORIGIN_HEADER = "x-threadlab-origin"
# urllib3 logs a warning for each connection that its pool has no room to keep.
_POOL_SIZE = 100
_ABSOLUTE_URL = re.compile(r"https?://(?:[^/]*@)?(\[.*?\]|[^/:]+)[^/]*(.*)", re.IGNORECASE)


def redirect_http_clients(policy: Policy) -> None:
    redirect = _Redirect(policy)
    after_import("http.client", redirect.patch_tunnels)
    after_import("urllib.request", redirect.patch_urllib)
    after_import("urllib3.connectionpool", redirect.patch_urllib3)
    after_import("httpx", redirect.patch_httpx)
    after_import("httpx2", redirect.patch_httpx)
    after_import("aiohttp", redirect.patch_aiohttp)


class _Redirect:
    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._port = policy.proxy_port
        self._proxy_url = f"http://{LOOPBACK}:{self._port}"

    def _detour(self, method: str, url: str, headers: Any) -> tuple[str, dict[str, str]] | None:
        """What to ask the proxy for, and the headers to add. None for a call that goes its own way."""
        absolute = _ABSOLUTE_URL.match(url)
        if not absolute:
            return None
        host, path = canonical_host(absolute[1]), absolute[2]
        added = {PID_HEADER: str(os.getpid()), **self._policy.proxy_login}
        if not self._policy.is_for_platform(host, path):
            is_upgrade = any(name.lower() == "upgrade" for name in headers or ())
            wanted = None if is_upgrade else self._policy.intercepts.origin_of(method, url)
            if not wanted:
                return None
            added[ORIGIN_HEADER], path = wanted
        return f"http://[{host}]{path}" if ":" in host else f"http://{host}{path}", added

    def patch_tunnels(self, client: Any) -> None:
        @wrap(client.HTTPConnection, "set_tunnel")
        def _(original: Function, connection: Any, host: str, *args: Any, **kwargs: Any) -> None:
            original(connection, host, *args, **kwargs)
            if self._policy.is_platform(canonical_host(connection._tunnel_host)):
                connection.host, connection.port = LOOPBACK, self._port
                connection._tunnel_headers = {**connection._tunnel_headers, **self._policy.proxy_login}

    def patch_urllib(self, module: Any) -> None:
        @wrap(module.AbstractHTTPHandler, "do_open")
        def _(original: Function, handler: Any, http_class: Any, request: Any, **kwargs: Any) -> Any:
            detour = self._detour(request.get_method(), request.full_url, request.headers)
            if not detour:
                return original(handler, http_class, request, **kwargs)
            url, added = detour
            request = copy.copy(request)
            request.host, request.selector, request._tunnel_host = f"{LOOPBACK}:{self._port}", url, None
            request.headers = {**request.headers, **added}
            return original(handler, module.http.client.HTTPConnection, request)

    def patch_urllib3(self, module: Any) -> None:
        @wrap(module.HTTPConnectionPool, "urlopen")
        def _(
            original: Function,
            pool: Any,
            method: str,
            url: str,
            body: Any = None,
            headers: Any = None,
            *args: Any,
            **kwargs: Any,
        ) -> Any:
            is_retry = (pool.host, pool.port) == (LOOPBACK, self._port) and PID_HEADER in (headers or {})
            host = f"[{pool.host}]" if ":" in pool.host else pool.host
            origin = f"{pool.scheme}://{host}{f':{pool.port}' if pool.port else ''}"
            # A request through a plain HTTP proxy carries the whole URL as its path.
            whole = url if _ABSOLUTE_URL.match(url) else origin + url
            detour = None if is_retry else self._detour(method, whole, headers)
            if not detour:
                return original(pool, method, url, body, headers, *args, **kwargs)
            proxied, added = detour
            if "_threadlab_pool" not in vars(pool):
                pool._threadlab_pool = module.HTTPConnectionPool(
                    LOOPBACK, self._port, timeout=pool.timeout, retries=pool.retries, maxsize=_POOL_SIZE
                )
            headers = {**(pool.headers if headers is None else headers), **added}
            kwargs["assert_same_host"] = False
            return original(pool._threadlab_pool, method, proxied, body, headers, *args, **kwargs)

    def patch_httpx(self, httpx: Any) -> None:
        def patch(transport_class: Any, handle: str) -> None:
            @wrap(transport_class, handle)
            def _(original: Function, transport: Any, request: Any) -> Any:
                detour = self._detour(request.method, str(request.url), request.headers)
                if not detour:
                    return original(transport, request)
                url, added = detour
                if "_threadlab_transport" not in vars(transport):
                    transport._threadlab_transport = transport_class(
                        proxy=httpx.Proxy(self._proxy_url), verify=False, limits=httpx.Limits()
                    )
                proxied = httpx.Request(
                    request.method,
                    url,
                    headers={**request.headers, **added},
                    stream=request.stream,
                    extensions=request.extensions,
                )
                return original(transport._threadlab_transport, proxied)

        patch(httpx.HTTPTransport, "handle_request")
        patch(httpx.AsyncHTTPTransport, "handle_async_request")

        @wrap(httpx.HTTPTransport, "close", "__exit__")
        def _close(original: Function, transport: Any, *args: Any) -> None:
            if own := vars(transport).pop("_threadlab_transport", None):
                own.close()
            original(transport, *args)

        @wrap(httpx.AsyncHTTPTransport, "aclose", "__aexit__")
        async def _aclose(original: Function, transport: Any, *args: Any) -> None:
            if own := vars(transport).pop("_threadlab_transport", None):
                await own.aclose()
            await original(transport, *args)

    def patch_aiohttp(self, aiohttp: Any) -> None:
        proxy = sys.modules["yarl"].URL(self._proxy_url)

        @wrap(aiohttp.TCPConnector, "connect")
        def _connect(original: Function, connector: Any, req: Any, *args: Any, **kwargs: Any) -> Any:
            if detour := self._detour(req.method, str(req.url), req.headers):
                req.url, req.proxy = req.url.with_scheme("http").with_port(None), proxy
                req.headers.update(detour[1])
            return original(connector, req, *args, **kwargs)

        # A subclass, as in aiohttp-socks, would dial a proxy of its own further down.
        @wrap(aiohttp.TCPConnector, "_create_connection")
        async def _dial(original: Function, connector: Any, req: Any, *args: Any, **kwargs: Any) -> Any:
            if req.proxy is not proxy:
                return await original(connector, req, *args, **kwargs)
            try:
                _, protocol = await connector._loop.create_connection(
                    connector._factory, LOOPBACK, self._port
                )
            except OSError as error:
                raise aiohttp.ClientConnectorError(req.connection_key, error) from error
            return protocol
