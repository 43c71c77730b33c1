"""Changes a library as the bot imports it, so that the preload itself imports next to nothing."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

Function = Callable[..., Any]
Patch = Callable[[Any], None]

_patches: dict[str, list[Patch]] = {}


def wrap(owner: object, *names: str) -> Callable[[Function], None]:
    """Calls the decorated function instead of each that `owner` has, with the original as first argument."""

    def decorate(replacement: Function) -> None:
        for name in names:
            if hasattr(owner, name):
                setattr(owner, name, _wrapper(getattr(owner, name), replacement))

    return decorate


def _wrapper(original: Function, replacement: Function) -> Function:
    @functools.wraps(original)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        return replacement(original, *args, **kwargs)

    return wrapper


def after_import(name: str, patch: Patch) -> None:
    """Runs `patch` on a module before its importer sees it, or now if it is already loaded."""
    if not _patches:
        sys.meta_path.insert(0, _Finder())
    _patches.setdefault(name, []).append(patch)
    if name in sys.modules:
        patch(sys.modules[name])


class _Finder:
    def __init__(self) -> None:
        # Another finder may delegate in the same way, and so come back here.
        self._finding: set[str] = set()

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in _patches or name in self._finding:
            return None
        self._finding.add(name)
        try:
            finders = (finder for finder in sys.meta_path if hasattr(finder, "find_spec"))
            spec = next(filter(None, (finder.find_spec(name, path, target) for finder in finders)), None)
        finally:
            self._finding.discard(name)
        if spec and spec.loader:
            loader: Any = _Loader(spec, spec.loader)
            spec.loader = loader
        return spec


class _Loader:
    def __init__(self, spec: ModuleSpec, loader: Any) -> None:
        self._spec = spec
        self._loader = loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        self._spec.loader = module.__loader__ = self._loader
        self._loader.exec_module(module)
        for patch in _patches[self._spec.name]:
            patch(module)
