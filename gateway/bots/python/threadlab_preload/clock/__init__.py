"""The bot's own clock, and what the process has under way. See `ClockCalls` in redirect/monitor-protocol.ts."""

from __future__ import annotations

from ..monitor import Monitor
from ..policy import Policy
from .dates import lead, shift_dates
from .loops import track_loops
from .moves import Clock
from .threads import track_threads
from .work import track_work


def install_clock(lead_path: str | None, policy: Policy, monitor: Monitor) -> Clock:
    """Without a file for its lead, the bot keeps real time."""
    if lead_path:
        with open(lead_path, encoding="ascii") as file:
            lead.ms = int(file.read())
        shift_dates()
    clock = Clock(lambda: monitor.is_bot)
    track_threads(clock)
    track_loops(clock)
    track_work(clock, policy)
    return clock
