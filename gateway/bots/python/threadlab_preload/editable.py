"""An environment outside the project, such as Poetry's, is not copied, and names the owner's source."""

from __future__ import annotations

import os
import sys

from .files import is_inside
from .settings import Files


def import_from_copy(files: Files) -> None:
    def in_copy(path: str) -> str:
        real = os.path.realpath(path)
        if not path or not is_inside(real, files["owner"]) or os.path.basename(real) == "site-packages":
            return path
        copied = os.path.normpath(os.path.join(files["copy"], os.path.relpath(real, files["owner"])))
        # The finder of setuptools names a module without its suffix.
        return copied if os.path.exists(copied) or os.path.exists(copied + ".py") else path

    sys.path[:] = map(in_copy, sys.path)
    for name, finder in list(sys.modules.items()):
        if name.startswith("__editable___"):
            mapping = getattr(finder, "MAPPING", {})
            mapping.update({package: in_copy(path) for package, path in mapping.items()})
            for paths in getattr(finder, "NAMESPACES", {}).values():
                paths[:] = map(in_copy, paths)
