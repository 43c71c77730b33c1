"""Keeps the preloads in every child, even one that is given an environment of its own."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Mapping
from typing import Any

from .patching import Function, after_import, wrap
from .settings import ChildVariables

Protect = Callable[[Mapping[Any, Any]], dict[str, str]]

_POPEN_ENV_ARGUMENT = 10


def protector(variables: ChildVariables) -> Protect:
    def protect(env: Mapping[Any, Any]) -> dict[str, str]:
        protected = {os.fsdecode(name): os.fsdecode(value) for name, value in env.items()}
        protected.update(variables["fixed"])
        for name, (first, separator) in variables["prefixed"].items():
            value = protected.get(name, "")
            # Without a PATH, a child searches the system's folders, which a prefix alone would end.
            if not value.startswith(first) and (value or name != "PATH"):
                protected[name] = f"{first}{separator}{value}" if value else first
        return protected

    return protect


def proxies_of_owner() -> dict[str, str]:
    """The variables that those of the gateway's proxy have replaced."""
    replaced: dict[str, str] = json.loads(os.environ.get("THREADLAB_REPLACED", "{}"))
    return {name: value for name, value in replaced.items() if name.lower().endswith("_proxy")}


def leave_proxy(owners: Mapping[str, str]) -> None:
    """The preload needs no proxy, and libraries would behave differently with one. Children still get it."""
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        os.environ.pop(name, None)
        os.environ.pop(name.upper(), None)
    os.environ.update(owners)


def protect_children(protect: Protect) -> None:
    # os.system, os.execv and multiprocessing pass on the process's own variables, which os.environ sets with these.
    put = os.putenv

    @wrap(os, "putenv")
    def _put(_original: Function, name: Any, value: Any) -> None:
        put(name, protect({name: value})[os.fsdecode(name)])

    @wrap(os, "unsetenv")
    def _unset(original: Function, name: Any) -> None:
        if kept := protect({}).get(os.fsdecode(name)):
            put(name, kept)
        else:
            original(name)

    @wrap(os, "execve", "posix_spawn", "posix_spawnp")
    def _exec(original: Function, path: Any, argv: Any, env: Any, **kwargs: Any) -> Any:
        return original(path, argv, protect(os.environ if env is None else env), **kwargs)

    def patch_subprocess(subprocess: Any) -> None:
        @wrap(subprocess.Popen, "__init__")
        def _(original: Function, child: Any, *args: Any, **kwargs: Any) -> None:
            at = _POPEN_ENV_ARGUMENT
            if kwargs.get("env") is not None:
                kwargs["env"] = protect(kwargs["env"])
            elif len(args) > at and args[at] is not None:
                args = (*args[:at], protect(args[at]), *args[at + 1 :])
            original(child, *args, **kwargs)

    after_import("subprocess", patch_subprocess)
