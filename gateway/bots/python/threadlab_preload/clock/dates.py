"""Adds the lead to every way of reading the time."""

from __future__ import annotations

import gc
import sys
import time
from collections.abc import Callable
from types import MethodType, SimpleNamespace
from typing import Any

from ..patching import Function, after_import

real_time = SimpleNamespace(**vars(time))
real_now: Callable[[], float] = time.monotonic
# These time other processes, which do their work in real time.
_REAL_TIME_MODULES = ("gunicorn.arbiter", "gunicorn.workers.workertmp", "multiprocessing.connection")
# Each takes a time at this place in its arguments, and without one reads the system's clock.
_FORMATTERS = {"localtime": 0, "gmtime": 0, "ctime": 0, "asctime": 0, "strftime": 1}


class _Lead:
    """How far the process's clock is ahead of real time."""

    ms = 0


lead = _Lead()


def now() -> float:
    """What timers are due by."""
    return real_now() + lead.ms / 1000


def replace_in_time(name: str, replacement: Function) -> None:
    """It is bound to the original, since like that it must not bind to a class, as in logging.Formatter."""
    replacement.__name__ = replacement.__qualname__ = name
    setattr(time, name, MethodType(replacement, getattr(real_time, name)))


def shift_dates() -> None:
    for name in ("time", "monotonic", "perf_counter"):
        replace_in_time(name, lambda original: original() + lead.ms / 1000)
        replace_in_time(f"{name}_ns", lambda original: original() + lead.ms * 1_000_000)
    for name, place in _FORMATTERS.items():
        replace_in_time(name, _formatter(name, place))
    # These may have been imported before the preload, and hold the original.
    after_import("threading", lambda module: setattr(module, "_time", time.monotonic))
    after_import("queue", lambda module: setattr(module, "time", time.monotonic))
    after_import("subprocess", lambda module: setattr(module, "_time", real_now))
    for name in _REAL_TIME_MODULES:
        after_import(name, lambda module: setattr(module, "time", real_time))
    after_import("datetime", _shift_datetime)


def _formatter(name: str, place: int) -> Function:
    def format_time(original: Function, *args: Any) -> Any:
        if len(args) < place or args[place:] not in ((), (None,)):
            return original(*args)
        return original(*args[:place], time.localtime() if name in ("asctime", "strftime") else time.time())

    return format_time


def _shift_datetime(module: Any) -> None:
    """The classes themselves are changed. With subclasses, the dates that C code makes would fail `isinstance`."""
    real_utcnow = vars(module.datetime)["utcnow"]

    def datetime_now(cls: Any, tz: Any = None) -> Any:
        return cls.fromtimestamp(time.time(), tz)

    def utcnow(cls: Any) -> Any:
        return real_utcnow.__get__(None, cls)() + module.timedelta(milliseconds=lead.ms)

    def today(cls: Any) -> Any:
        return cls.fromtimestamp(time.time())

    for owner, name, method in (
        (module.datetime, "now", datetime_now),
        (module.datetime, "utcnow", utcnow),
        (module.date, "today", today),
    ):
        method.__name__, method.__qualname__ = name, f"{owner.__name__}.{name}"
        # A class that is written in C shows its attributes only through a read-only view.
        gc.get_referents(vars(owner))[0][name] = classmethod(method)
    getattr(sys, "_clear_internal_caches" if sys.version_info >= (3, 13) else "_clear_type_cache")()
