"""Kills the process in the middle of a save, once the gateway has armed it. See redirect/save-kill.ts."""

from __future__ import annotations

import json
import os
import re
import signal
from typing import Any

from .settings import Files


class SaveKill:
    def __init__(self, files: Files, folder: str) -> None:
        self._files = files
        self._armed_path = os.path.join(folder, "save-kill.armed")
        self._report_path = os.path.join(folder, "save-kill.json")

    def before_open(self, given: Any, flags: int) -> None:
        if flags & (os.O_TRUNC | os.O_EXCL) != os.O_TRUNC or not os.path.exists(self._armed_path):
            return
        path = os.path.realpath(os.fsdecode(given))
        if not path.startswith(os.path.join(self._files["base"], "")) or not os.path.isfile(path):
            return
        file = os.path.relpath(path, self._files["copy"]).replace(os.sep, "/")
        try:
            size = os.path.getsize(path)
            with open(self._armed_path, encoding="utf-8") as armed:
                if size == 0 or re.search(armed.read(), file, re.IGNORECASE):
                    return
            # Of several threads or processes that save at once, only one gets past this.
            os.remove(self._armed_path)
            os.close(os.open(path, flags))
            with open(self._report_path, "w", encoding="utf-8") as report:
                json.dump({"file": file, "path": path, "size": size}, report)
        except OSError:
            # The bot's own call fails in the same way, or another has taken the kill.
            return
        os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
