"""Libraries often retry in silence, so the reason for a refusal goes to the bot's output too."""

from __future__ import annotations

import contextlib
import os

_said: set[str] = set()


def say_once(message: str) -> None:
    if message not in _said:
        _said.add(message)
        # The bot may have replaced sys.stderr with a logger, or closed it.
        with contextlib.suppress(OSError):
            os.write(2, f"{message}\n".encode(errors="replace"))
