"""SQLite opens its files in C, where the guard of files.py does not see it."""

from __future__ import annotations

import os
import sys
from typing import Any

from .files import OwnersTree
from .patching import Function, after_import, wrap

_URI_ARGUMENT = 6


def _explain_missing_folder(path: str) -> None:
    """SQLite says only "unable to open database file". The gateway looks for this line."""
    folder = os.path.dirname(os.path.abspath(path))
    if not path.startswith("file:") and not os.path.isdir(folder):
        line = f"[Threadlab] The folder {folder} does not exist, so SQLite cannot make its file there.\n"
        os.write(2, os.fsencode(line))


def guard_sqlite(tree: OwnersTree) -> None:
    def owners_file(database: Any) -> tuple[str, dict[str, str]] | None:
        """The real path and the URI's options, if it names a file of the owner's."""
        path, options = os.fsdecode(database), {}
        if path.startswith("file:"):
            from urllib.parse import parse_qsl, urlsplit
            from urllib.request import url2pathname

            uri = urlsplit(path)
            path, options = url2pathname(uri.path), dict(parse_qsl(uri.query))
        if path in ("", ":memory:") or options.get("mode") == "memory":
            return None
        real = os.path.realpath(path)
        return (real, options) if tree.has(real) else None

    def check(database: Any) -> None:
        found = owners_file(database)
        if found and found[1].get("immutable") != "1":
            raise tree.refuse(found[0])

    def audit(event: str, args: tuple[Any, ...]) -> None:
        if event == "sqlite3.connect":
            check(args[0])

    def patch(sqlite3: Any) -> None:
        def authorize(action: int, name: str | None, *_: object) -> Any:
            # VACUUM INTO attaches its file too.
            if action == sqlite3.SQLITE_ATTACH and name:
                try:
                    check(name)
                except PermissionError:
                    return sqlite3.SQLITE_DENY
            return sqlite3.SQLITE_OK

        @wrap(sqlite3, "connect")
        def _(original: Function, database: Any, *args: Any, **kwargs: Any) -> Any:
            found = owners_file(database)
            is_read = found and (found[1].get("mode") == "ro" or "site-packages" in found[0].split(os.sep))
            # Even a reader makes files beside a database, unless that is immutable, which ignores its write-ahead
            # log. So it reads the copy, if there is one. A database that comes with a package has none.
            if found and is_read and os.path.isfile(found[0]):
                from pathlib import Path

                copy = Path(tree.copy_of(found[0]))
                if copy.is_file() and not tree.has(os.path.realpath(copy)):
                    database = f"{copy.as_uri()}?mode=ro"
                else:
                    database = f"{Path(found[0]).as_uri()}?mode=ro&immutable=1"
                args, kwargs = args[:_URI_ARGUMENT], {**kwargs, "uri": True}
            try:
                connection = original(database, *args, **kwargs)
            except sqlite3.OperationalError:
                _explain_missing_folder(os.fsdecode(database))
                raise
            connection.set_authorizer(authorize)
            return connection

    def patch_prisma(client: Any) -> None:
        """Its engine is another program, and is given the file beside the schema that the owner generated it from."""

        @wrap(client.BasePrisma, "_prepare_connect_args")
        def _(original: Function, *args: Any, **kwargs: Any) -> Any:
            timeout, sources = original(*args, **kwargs)
            for source in sources or ():
                path, mark, options = source["url"].removeprefix("file:").partition("?")
                if os.path.isabs(path) and tree.has(real := os.path.realpath(path)):
                    source["url"] = f"file:{tree.copy_of(real)}{mark}{options}"
            return timeout, sources

    sys.addaudithook(audit)
    after_import("prisma._base_client", patch_prisma)
    after_import("sqlite3.dbapi2", patch)
