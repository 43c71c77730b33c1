"""Hands a platform's calls to the gateway's proxy as plain HTTP, past any proxy of the bot's own.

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
# urllib3 logs a warning for each connection that its pool has no room to keep.
_POOL_SIZE = 100
_ABSOLUTE_URL = re.compile(r"https?://([^/:]+)[^/]*(.*)", re.IGNORECASE)


def redirect_http_clients(policy: Policy) -> None:
    redirect = _Redirect(policy)
    after_import("http.client", redirect.patch_tunnels)
    after_import("urllib.request", redirect.patch_urllib)
    after_import("urllib3.connectionpool", redirect.patch_urllib3)
    after_import("httpx", redirect.patch_httpx)
    after_import("aiohttp", redirect.patch_aiohttp)


class _Redirect:
    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._port = policy.proxy_port
        self._proxy_url = f"http://{LOOPBACK}:{self._port}"

    def _url_for(self, host: str, path: str) -> str | None:
        """What to ask the proxy for. None for a call that is meant for no platform."""
        # A request through a plain HTTP proxy carries the whole URL as its path.
        if absolute := _ABSOLUTE_URL.match(path):
            host, path = absolute.groups()
        host = canonical_host(host)
        if not self._policy.is_for_platform(host, path):
            return None
        return f"http://[{host}]{path}" if ":" in host else f"http://{host}{path}"

    def patch_tunnels(self, client: Any) -> None:
        @wrap(client.HTTPConnection, "set_tunnel")
        def _(original: Function, connection: Any, host: str, *args: Any, **kwargs: Any) -> None:
            original(connection, host, *args, **kwargs)
            if self._policy.is_platform(canonical_host(connection._tunnel_host)):
                connection.host, connection.port = LOOPBACK, self._port

    def patch_urllib(self, module: Any) -> None:
        @wrap(module.AbstractHTTPHandler, "do_open")
        def _(original: Function, handler: Any, http_class: Any, request: Any, **kwargs: Any) -> Any:
            url = self._url_for("", request.full_url)
            if not url:
                return original(handler, http_class, request, **kwargs)
            request = copy.copy(request)
            request.host, request.selector, request._tunnel_host = f"{LOOPBACK}:{self._port}", url, None
            request.headers = _with_pid(request.headers)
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
            proxied = None if is_retry else self._url_for(pool.host, url)
            if not proxied:
                return original(pool, method, url, body, headers, *args, **kwargs)
            if "_threadlab_pool" not in vars(pool):
                pool._threadlab_pool = module.HTTPConnectionPool(
                    LOOPBACK, self._port, timeout=pool.timeout, retries=pool.retries, maxsize=_POOL_SIZE
                )
            headers = _with_pid(pool.headers if headers is None else headers)
            kwargs["assert_same_host"] = False
            return original(pool._threadlab_pool, method, proxied, body, headers, *args, **kwargs)

    def patch_httpx(self, httpx: Any) -> None:
        def patch(transport_class: Any, handle: str) -> None:
            @wrap(transport_class, handle)
            def _(original: Function, transport: Any, request: Any) -> Any:
                url = self._url_for(request.url.host, request.url.raw_path.decode())
                if not url:
                    return original(transport, request)
                if "_threadlab_transport" not in vars(transport):
                    transport._threadlab_transport = transport_class(
                        proxy=httpx.Proxy(self._proxy_url), verify=False, limits=httpx.Limits()
                    )
                proxied = httpx.Request(
                    request.method,
                    url,
                    headers=_with_pid(request.headers),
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
            if self._url_for(req.url.raw_host, req.url.raw_path_qs):
                req.url, req.proxy = req.url.with_scheme("http").with_port(None), proxy
                req.headers[PID_HEADER] = str(os.getpid())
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


def _with_pid(headers: Any) -> dict[str, str]:
    return {**headers, PID_HEADER: str(os.getpid())}
