"""Has the editor's debugger attach to this process through debugpy, before the bot's own code runs."""

from __future__ import annotations

import json
import os
import socket
import sys
from typing import Any

from .output import say_once
from .settings import LOOPBACK, Files

# The editor sets it to JSON with the port and the secret of its listener, and perhaps a folder that holds debugpy.
VARIABLE = "THREADLAB_DEBUGPY"


def attach_debugger(files: Files | None) -> set[int]:
    """Gives the ports that the debugger uses."""
    if VARIABLE not in os.environ:
        return set()
    editor = json.loads(os.environ[VARIABLE])
    debugpy = _import_debugpy(editor.get("library"))
    if not debugpy:
        say_once(
            f"Threadlab cannot debug {sys.executable}, which has no debugpy. "
            "Install the Python Debugger extension, or add debugpy to that environment."
        )
        return set()

    # Each child attaches by itself, and the adapter, which is a Python program too, must not.
    adapter_env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    debugpy.configure(subProcess=False, pythonEnv=adapter_env)
    _, port = debugpy.listen((LOOPBACK, 0))
    process = {"port": port, "pid": os.getpid(), "files": files}
    with socket.create_connection((LOOPBACK, editor["port"])) as line:
        line.sendall(f"{editor['secret']}{json.dumps({'python': process})}\n".encode())
    debugpy.wait_for_client()
    return {port, editor["port"]}


def _import_debugpy(library: str | None) -> Any:
    # These keep pydevd's notices about frozen modules out of the bot's output.
    os.environ.setdefault("PYDEVD_DISABLE_FILE_VALIDATION", "1")
    path = sys.path[:]
    sys.path.extend([library] if library else [])
    try:
        return __import__("debugpy")
    except ImportError:
        return None
    finally:
        sys.path[:] = path
