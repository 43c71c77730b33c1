"""Libraries and tools that would go wrong under the simulator, or in a copy of the project."""

from __future__ import annotations

import os
import re
from typing import Any

from .files import is_inside
from .output import say_once
from .patching import Function, after_import, wrap
from .settings import Files, RefusedLibrary, StrictLibrary


def refuse_library(library: RefusedLibrary) -> None:
    """A bot may import it for its helpers, so it is ended only once it makes a client."""

    def patch(module: Any) -> None:
        @wrap(getattr(module, library["client"], None), "__init__")
        def _(*_args: object, **_kwargs: object) -> None:
            say_once(library["message"])
            os._exit(1)

    after_import(library["module"], patch)


def accept_placeholder(library: StrictLibrary) -> None:
    """Published code often has "YOUR_TOKEN_HERE", which the library would refuse before any call is made."""

    def well_formed(token: object) -> object:
        is_placeholder = isinstance(token, str) and token and not re.fullmatch(library["shape"], token)
        return library["standIn"] if is_placeholder else token

    def patch(module: Any) -> None:
        if not hasattr(module, library["client"]):
            return

        @wrap(getattr(module, library["client"]), "__init__")
        def _(original: Function, self: object, *args: object, **kwargs: object) -> None:
            if "token" in kwargs:
                kwargs["token"] = well_formed(kwargs["token"])
            original(self, *map(well_formed, args[:1]), *args[1:], **kwargs)

    after_import(library["module"], patch)


def keep_poetrys_environment(files: Files) -> None:
    """Poetry names an environment after its project's path, and would make an empty one for the copy."""

    def patch(module: Any) -> None:
        @wrap(module.EnvManager, "generate_env_name")
        def owners_name(original: Function, *args: str) -> Any:
            name, folder = args[-2:]
            real = os.path.realpath(folder)
            if is_inside(real, files["copy"]):
                folder = os.path.normpath(os.path.join(files["owner"], os.path.relpath(real, files["copy"])))
            return original(name, folder)

    after_import("poetry.utils.env", patch)
