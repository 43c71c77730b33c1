"""Guards for libraries that dial or look names up in C, where Python's audit hook does not see them."""

from __future__ import annotations

import itertools
import os
import re
import socket
from collections.abc import Mapping
from typing import Any

from .patching import Function, after_import, wrap
from .sockets import Sockets

_POSTGRES_PORT = "5432"
# libpq is built to use one of these when it is given no host.
_POSTGRES_FOLDERS = ("/var/run/postgresql", "/tmp")
# SQL Server's clients write an address as tcp:host\instance,port, and only the host is required.
_SERVER = re.compile(r"(?:(?:tcp|np|lpc):)?(\[.*\]|[^\\,:]*)(?:\\[^,:]*)?(?:[,:] *(\d+))?", re.IGNORECASE)
_ODBC_FIELD = re.compile(r"([^=;]+)=\s*(?:\{((?:[^}]|\}\})*)\}|([^;]*))")
_ODBC_PORTS = {"postgres": 5432, "psql": 5432, "mysql": 3306, "maria": 3306}
_ODBC_HOST_FIELDS = ("server", "servername", "host", "hostname", "address", "addr", "data source")


def guard_c_drivers(sockets: Sockets) -> None:
    after_import("psycopg2", lambda module: _guard_psycopg2(module, sockets))
    after_import("psycopg", lambda module: _guard_psycopg3(module, sockets))
    after_import("MySQLdb.connections", lambda module: _guard_mysqlclient(module, sockets))
    after_import("mysql.connector.connection_cext", lambda module: _guard_mysql_connector(module, sockets))
    after_import("pymssql", lambda module: _guard_pymssql(module, sockets))
    after_import("pyodbc", lambda module: _guard_pyodbc(module, sockets))
    after_import("pycares", lambda module: _guard_pycares(module, sockets))
    after_import("aiohttp.resolver", _resolve_in_python)


def _check_libpq(params: Mapping[str, Any], sockets: Sockets, error: type[Exception]) -> None:
    """See https://www.postgresql.org/docs/current/libpq-connect.html#LIBPQ-PARAMKEYWORDS."""
    params = {**_service_params(params.get("service") or os.environ.get("PGSERVICE")), **params}
    hosts, addresses, ports = (
        str(params.get(key) or os.environ.get(f"PG{key.upper()}", "")).split(",")
        for key in ("host", "hostaddr", "port")
    )
    try:
        for host, address, port in itertools.zip_longest(hosts, addresses, ports):
            number = int((ports[0] if len(ports) == 1 else port) or _POSTGRES_PORT)
            if address or (host and host[0] not in "/@"):
                sockets.check(address or host, number)
            elif host:
                sockets.check_path(f"{host}/.s.PGSQL.{number}")
            else:
                paths = [f"{folder}/.s.PGSQL.{number}" for folder in _POSTGRES_FOLDERS]
                if found := [path for path in paths if os.path.exists(path)]:
                    for path in found:
                        sockets.check_path(path)
                else:
                    sockets.check("localhost", number)
    except ConnectionRefusedError as refusal:
        raise error(refusal.strerror) from None


def _service_params(service: str | None) -> dict[str, str]:
    if not service:
        return {}
    import configparser

    own = os.environ.get("PGSERVICEFILE") or os.path.expanduser("~/.pg_service.conf")
    shared = os.path.join(os.environ.get("PGSYSCONFDIR", "/etc/postgresql-common"), "pg_service.conf")
    for path in (own, shared):
        services = configparser.ConfigParser(interpolation=None, strict=False)
        services.read(path)
        if service in services:
            return dict(services[service])
    # libpq may find it somewhere else, so its host is unknown and must not pass for this machine.
    return {"host": f"{service}.pg-service.invalid"}


def _guard_psycopg2(psycopg2: Any, sockets: Sockets) -> None:
    @wrap(psycopg2, "_connect")
    def _(original: Function, dsn: str, *args: Any, **kwargs: Any) -> Any:
        _check_libpq(psycopg2.extensions.parse_dsn(dsn), sockets, psycopg2.OperationalError)
        return original(dsn, *args, **kwargs)


def _guard_psycopg3(psycopg: Any, sockets: Sockets) -> None:
    def checked(original: Function, cls: Any, conninfo: str = "", **kwargs: Any) -> Any:
        known = {key: kwargs[key] for key in ("host", "hostaddr", "port", "service") if key in kwargs}
        _check_libpq(psycopg.conninfo.conninfo_to_dict(conninfo, **known), sockets, psycopg.OperationalError)
        return original(cls, conninfo, **kwargs)

    connect = psycopg.Connection.connect.__func__
    connect_async = psycopg.AsyncConnection.connect.__func__

    async def checked_async(cls: Any, *args: Any, **kwargs: Any) -> Any:
        return await checked(connect_async, cls, *args, **kwargs)

    psycopg.Connection.connect = classmethod(
        lambda cls, *args, **kwargs: checked(connect, cls, *args, **kwargs)
    )
    psycopg.AsyncConnection.connect = classmethod(checked_async)
    psycopg.connect = psycopg.Connection.connect


def _guard_mysqlclient(connections: Any, sockets: Sockets) -> None:
    @wrap(connections.Connection, "__init__")
    def _(original: Function, connection: Any, *args: Any, **kwargs: Any) -> None:
        params = {
            **dict(zip(("host", "user", "password", "database", "port", "unix_socket"), args)),
            **kwargs,
        }
        try:
            _check_mysql(params.get("host"), params.get("port"), params.get("unix_socket"), sockets)
        except ConnectionRefusedError as refusal:
            raise connections.OperationalError(2002, refusal.strerror) from None
        original(connection, *args, **kwargs)


def _guard_mysql_connector(extension: Any, sockets: Sockets) -> None:
    @wrap(extension.CMySQLConnection, "_open_connection")
    def _(original: Function, connection: Any) -> None:
        # Outside Windows, the connector uses a socket that it is given, whatever the host is.
        path = connection._unix_socket if os.name == "posix" else None
        try:
            _check_mysql(None if path else connection._host, connection._port, path, sockets)
        except ConnectionRefusedError as refusal:
            raise extension.OperationalError(refusal.strerror, 2003) from None
        original(connection)


def _check_mysql(host: str | None, port: int | str | None, path: str | None, sockets: Sockets) -> None:
    if path and host in (None, "", "localhost"):
        sockets.check_path(path)
    else:
        sockets.check(host or "localhost", int(port or 3306))


def _check_server(server: str, port: int | str | None, sockets: Sockets, error: type[Exception]) -> None:
    parts = _SERVER.match(server.strip())
    host, own_port = parts.groups() if parts else (server, None)
    try:
        sockets.check("localhost" if host in (".", "(local)") else host, int(own_port or port or 1433))
    except ConnectionRefusedError as refusal:
        raise error(refusal.strerror) from None


def _guard_pymssql(pymssql: Any, sockets: Sockets) -> None:
    @wrap(pymssql, "connect")
    def _(original: Function, *args: Any, **kwargs: Any) -> Any:
        server = kwargs.get("host") or (args[0] if args else kwargs.get("server", "."))
        _check_server(server, kwargs.get("port"), sockets, pymssql.OperationalError)
        return original(*args, **kwargs)


def _guard_pyodbc(pyodbc: Any, sockets: Sockets) -> None:
    @wrap(pyodbc, "connect")
    def _(original: Function, *args: Any, **kwargs: Any) -> Any:
        text = ";".join([*filter(None, args), *(f"{name}={value}" for name, value in kwargs.items())])
        # Of two fields with one name, ODBC takes the first.
        found = reversed(_ODBC_FIELD.findall(text))
        fields = {name.strip().lower(): (braced or bare).strip() for name, braced, bare in found}
        server = next(filter(None, map(fields.get, _ODBC_HOST_FIELDS)), None)
        source = fields.get("dsn") or fields.get("filedsn")
        # A data source's host is in the system's settings, and must not pass for this machine.
        if server := server or (source and re.sub(r"\W", "-", source) + ".odbc.invalid"):
            ports = (port for name, port in _ODBC_PORTS.items() if name in fields.get("driver", "").lower())
            _check_server(server, fields.get("port") or next(ports, None), sockets, pyodbc.OperationalError)
        return original(*args, **kwargs)


def _guard_pycares(pycares: Any, sockets: Sockets) -> None:
    @wrap(pycares.Channel, "getaddrinfo", "gethostbyname")
    def _resolve(original: Function, channel: Any, host: Any, *args: Any, **kwargs: Any) -> Any:
        return original(channel, sockets.name_to_resolve(host), *args, **kwargs)

    @wrap(pycares.Channel, "query", "search", "gethostbyaddr")
    def _query(original: Function, channel: Any, name: Any, *args: Any, **kwargs: Any) -> Any:
        sockets.check_lookup(name)
        return original(channel, name, *args, **kwargs)


def _resolve_in_python(resolver: Any) -> None:
    """aiohttp prefers aiodns where it is installed, and the guard would not learn an allowed host's addresses."""

    @wrap(resolver.AsyncResolver, "resolve")
    async def _(
        _original: Function, _self: Any, host: str, port: int = 0, family: int = socket.AF_INET
    ) -> Any:
        return await resolver.ThreadedResolver().resolve(host, port, family)
