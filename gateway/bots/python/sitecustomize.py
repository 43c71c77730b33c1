"""Each launch copies this file beside its settings, in a folder that comes first on PYTHONPATH."""

import os
import sys


def _load() -> None:
    folder = os.path.dirname(__file__)
    was_off, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        if sys.version_info < (3, 9):  # noqa: UP036
            raise RuntimeError("it needs Python 3.9 or later, and this is " + sys.version.split()[0])
        import json

        with open(os.path.join(folder, "settings.json"), encoding="utf-8") as file:
            settings = json.load(file)
        sys.path.insert(0, settings["preloadFolder"])
        import threadlab_preload

        sys.path.remove(settings["preloadFolder"])
        sys.dont_write_bytecode = was_off
        threadlab_preload.install(settings)
    except BaseException as error:  # noqa: BLE001
        # Python would print the error and go on, and the bot would then reach the real platform.
        sys.stderr.write("Threadlab cannot run " + sys.executable + ": " + str(error) + "\n")
        sys.stderr.flush()
        os._exit(1)
    threadlab_preload.load_next_sitecustomize(folder)


_load()
