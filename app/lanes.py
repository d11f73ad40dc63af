"""Giving participants' trials a thread of their own."""

from typing import Any

from waitress.task import ThreadedTaskDispatcher


class Lanes:
    """Waitress's queue of requests, split in two.

    Trials are nearly all Python, so threads that serve them side by side only take the interpreter
    from each other: one thread serves half as many again as four. Everything else goes to the usual
    threads, so that an export or a slow join holds up no trial.
    """

    def __init__(self, usual: ThreadedTaskDispatcher):
        self._usual = usual
        self._trials = ThreadedTaskDispatcher()
        self._trials.set_thread_count(1)

    def add_task(self, channel: Any) -> None:
        path = getattr(channel.requests[0], "path", "")  # A malformed request has none.
        lane = self._trials if path.startswith("/api/trials") else self._usual
        lane.add_task(channel)

    def shutdown(self) -> None:
        self._trials.shutdown()
        self._usual.shutdown()
