"""Libraries and tools that would go wrong under the simulator, or in a copy of the project."""

from __future__ import annotations

import os
from typing import Any

from .files import is_inside
from .output import say_once
from .patching import Function, after_import, wrap
from .settings import Files, RefusedLibrary


def refuse_library(library: RefusedLibrary) -> None:
    """A bot may import it for its helpers, so it is ended only once it makes a client."""

    def patch(module: Any) -> None:
        @wrap(getattr(module, library["client"], None), "__init__")
        def _(*_args: object, **_kwargs: object) -> None:
            say_once(library["message"])
            os._exit(1)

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
