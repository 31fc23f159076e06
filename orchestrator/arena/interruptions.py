"""Faults that cut a trial short without saying anything about its framework."""

from arena.errors import HarnessError


class Interrupted(HarnessError):
    """A worker, the queue or a gateway was lost. The trial may be run again, from its start."""
