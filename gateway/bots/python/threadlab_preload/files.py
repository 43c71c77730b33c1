"""Refuses writes to the owner's tree, which a bot can reach by an absolute path or through a linked folder."""

from __future__ import annotations

import errno
import os
import sys
from typing import Any

from .output import say_once
from .save_kill import SaveKill
from .settings import Files

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND

# For each audit event, the arguments that name what it changes: the path, and the folder that it is relative to.
_CHANGES_ENTRY: dict[str, list[tuple[int, int | None]]] = {
    "os.link": [(0, 2), (1, 3)],
    "os.mkdir": [(0, 2)],
    "os.remove": [(0, 1)],
    "os.rename": [(0, 2), (1, 3)],
    "os.rmdir": [(0, 1)],
    "os.symlink": [(1, 2)],
    "shutil.rmtree": [(0, 1)],
}
# These follow a link at the end of the path.
_CHANGES_CONTENT: dict[str, list[tuple[int, int | None]]] = {
    "os.chflags": [(0, None)],
    "os.chmod": [(0, 2)],
    "os.chown": [(0, 3)],
    "os.removexattr": [(0, None)],
    "os.setxattr": [(0, None)],
    "os.truncate": [(0, None)],
    "os.utime": [(0, 3)],
}


def is_inside(path: str, folder: str) -> bool:
    return _comparable(path).startswith(_comparable(folder))


def _comparable(path: str) -> str:
    """macOS ignores case as Windows does, though `normcase` does not know that."""
    folder = os.path.normcase(os.path.join(path, ""))
    return folder.lower() if sys.platform == "darwin" else folder


class OwnersTree:
    def __init__(self, files: Files, own_folders: list[str | None]) -> None:
        self._base = files["base"]
        self._roots = [files["owner"], *files["others"]]
        # Threadlab's own folders can lie within the owner's, and so can the temporary one.
        folders = map(os.path.realpath, filter(None, [files["base"], *own_folders]))
        self._writable = [folder for folder in folders if not self._is_above(folder)]

    def has(self, real_path: str) -> bool:
        is_owners = any(is_inside(real_path, root) for root in self._roots)
        return is_owners and not any(is_inside(real_path, folder) for folder in self._writable)

    def copy_of(self, real_path: str) -> str:
        path = real_path.replace(":", "", 1) if os.name == "nt" else real_path
        return os.path.join(self._base, path.lstrip(os.sep))

    def _is_above(self, real_path: str) -> bool:
        return any(is_inside(root, real_path) for root in self._roots)

    def refuse(self, real_path: str) -> PermissionError:
        reason = (
            f"to change {real_path}: the bot runs in a copy, and this is one of your own files. "
            "Have the bot find it from its folder or its own source file, "
            'or set "files": "in-place" in threadlab.json.'
        )
        say_once(f"[Threadlab] Refused {reason}")
        return PermissionError(errno.EACCES, f"Threadlab refused {reason}")

    def guard(self, save_kill: SaveKill) -> None:
        sys.addaudithook(lambda event, args: self._audit(event, args, save_kill))

        # The audit event of os.open does not say which folder a relative path is in.
        takes_folder = os.open in os.supports_dir_fd
        os.open = _Open(self, save_kill)
        if takes_folder:
            os.supports_dir_fd.add(os.open)

    def check(self, path: Any, dir_fd: int | None = None, *, follows_link: bool = True) -> None:
        if isinstance(path, int):
            path = _path_of(path)
        path = os.fsdecode(path)
        if dir_fd is not None and dir_fd >= 0:
            path = os.path.join(_path_of(dir_fd), path)
        folder, name = os.path.split(path)
        if follows_link or name in ("", ".", ".."):
            real = os.path.realpath(path)
        else:
            real = os.path.join(os.path.realpath(folder), name)
        # Moving or removing a folder above the tree takes the tree with it.
        if self.has(real) or (not follows_link and self._is_above(real)):
            raise self.refuse(real)

    def _audit(self, event: str, args: tuple[Any, ...], save_kill: SaveKill) -> None:
        if event == "open":
            path, mode, flags = args
            if flags & _WRITING and not isinstance(path, int) and (mode or os.path.isabs(path)):
                self.check(path)
                save_kill.before_open(path, flags)
        elif targets := _CHANGES_ENTRY.get(event) or _CHANGES_CONTENT.get(event):
            # `makedirs(exist_ok=True)` on a folder that is there changes nothing.
            if event == "os.mkdir" and args[2] == -1 and os.path.lexists(args[0]):
                return
            for path_at, folder_at in targets:
                dir_fd = args[folder_at] if folder_at is not None and folder_at < len(args) else None
                self.check(args[path_at], dir_fd, follows_link=event in _CHANGES_CONTENT)


class _Open:
    """An object, because a function would become a method where pathlib keeps os.open in a class."""

    def __init__(self, tree: OwnersTree, save_kill: SaveKill) -> None:
        self._tree = tree
        self._save_kill = save_kill
        self._open = os.open
        self.__name__ = "open"

    def __call__(self, path: Any, flags: int, mode: int = 0o777, *, dir_fd: int | None = None) -> int:
        if flags & _WRITING:
            self._tree.check(path, dir_fd)
            if dir_fd is None:
                self._save_kill.before_open(path, flags)
        return self._open(path, flags, mode, dir_fd=dir_fd)


def _path_of(descriptor: int) -> str:
    if sys.platform == "darwin":
        import fcntl

        return os.fsdecode(fcntl.fcntl(descriptor, fcntl.F_GETPATH, bytes(1024)).rstrip(b"\0"))
    return f"/proc/self/fd/{descriptor}"
