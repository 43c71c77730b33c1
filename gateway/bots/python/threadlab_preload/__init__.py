"""Runs in every Python process of a bot, before the bot's own code. It needs only the standard library."""

from __future__ import annotations

import importlib
import os
import sys

from .browsers import guard_owners_browser, lead_browsers_to_proxy
from .bytecode import cache_bytecode_apart
from .c_drivers import guard_c_drivers
from .children import leave_proxy, protect_children, protector, proxies_of_owner
from .clock import install_clock
from .debugger import attach_debugger
from .editable import import_from_copy
from .files import OwnersTree
from .http_clients import redirect_http_clients
from .libraries import accept_placeholder, keep_poetrys_environment, refuse_library
from .monitor import Monitor
from .moved_ports import MovedPorts
from .policy import Policy
from .save_kill import SaveKill
from .settings import Settings
from .signals import Signals
from .sockets import Sockets
from .sqlite import guard_sqlite
from .start_up import report_missed_variables, report_ports, report_prompts
from .tls import trust_authority
from .uvloop_guard import guard_uvloop
from .windows_sockets import guard_windows_sockets


def install(settings: Settings) -> None:
    files = settings.get("files")
    if files:
        cache_bytecode_apart(settings["bytecodeFolder"], files["base"])
    # The debugger comes first, so that its own sockets and its adapter pass no guard.
    debugger_ports = attach_debugger(files)

    monitor = Monitor(settings["monitor"], has_clock="leadPath" in settings)
    monitor.connect()
    protect = protector(settings["childVariables"])
    owners_proxies = proxies_of_owner()
    # A task runner may have dropped them on the way here.
    os.environ.update(protect(os.environ))
    protect_children(protect)
    leave_proxy(owners_proxies)

    policy = Policy(settings, monitor, debugger_ports)
    moved = MovedPorts(settings.get("portsFolder"))
    moved.move()
    sockets = Sockets(policy, monitor, moved)
    sockets.guard()
    guard_c_drivers(sockets)
    guard_uvloop(sockets, monitor, protect)
    if sys.platform == "win32":
        guard_windows_sockets(sockets, policy, monitor)
    trust_authority(settings["proxy"]["caPath"])
    redirect_http_clients(policy)
    lead_browsers_to_proxy(settings["browserFlags"])
    guard_owners_browser(policy)
    for library in settings["refusedLibraries"]:
        refuse_library(library)
    for strict in settings["strictLibraries"]:
        accept_placeholder(strict)

    if files:
        temporary = os.getenv("TEMP" if sys.platform == "win32" else "TMPDIR")
        tree = OwnersTree(files, [settings["bytecodeFolder"], settings.get("runFolder"), temporary])
        tree.guard(SaveKill(files, os.path.dirname(settings["loaderPath"])))
        guard_sqlite(tree)
        keep_poetrys_environment(files)
        import_from_copy(files)

    report_ports(monitor)
    report_prompts(monitor)
    report_missed_variables(monitor)
    signals = Signals(settings, lambda: monitor.tell("signalHeard"))
    clock = install_clock(settings.get("leadPath"), policy, monitor)
    monitor.serve({**clock.calls(), "raiseSignal": lambda name: signals.raise_signal(name, clock.wake)})


def load_next_sitecustomize(loader_folder: str) -> None:
    """Python imports only the first, so the one that the preload's loader hides is imported here."""
    sys.path[:] = [entry for entry in sys.path if os.path.realpath(entry) != os.path.realpath(loader_folder)]
    loader = sys.modules.pop("sitecustomize")
    try:
        importlib.import_module("sitecustomize")
    except ImportError as error:
        if error.name != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", loader)
