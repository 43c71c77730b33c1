"""Keeps `__pycache__` out of the owner's folders and the bot's copy, and yet compiles a library only once."""

from __future__ import annotations

import os
import sys
from importlib.machinery import SourceFileLoader
from typing import Any

from .patching import Function, wrap


def cache_bytecode_apart(cache_folder: str, copy: str) -> None:
    """PYTHONPYCACHEPREFIX would do this too, but would pass over all that is already compiled."""

    def cached(path: str) -> str:
        folder, name = os.path.split(path)
        real = os.path.realpath(folder)
        # The bot's own source changes too often, and a copy's path may never come again.
        if (real + os.sep).startswith(copy + os.sep):
            raise FileNotFoundError(path)
        return os.path.join(cache_folder, real.replace(":", "").lstrip("/\\"), name)

    def is_bytecode(path: object) -> bool:
        return isinstance(path, str) and path.endswith(".pyc")

    # Python checks whichever it gets against the source's time and size.
    @wrap(SourceFileLoader, "get_data")
    def _read(original: Function, loader: Any, path: str) -> Any:
        if is_bytecode(path):
            try:
                return original(loader, cached(path))
            except OSError:
                pass
        return original(loader, path)

    @wrap(SourceFileLoader, "set_data")
    def _write(original: Function, loader: Any, path: str, *args: Any, **kwargs: Any) -> None:
        try:
            original(loader, cached(path) if is_bytecode(path) else path, *args, **kwargs)
        except FileNotFoundError:
            pass

    # It was off until now because `.pth` files import modules before the preload runs.
    sys.dont_write_bytecode = False
