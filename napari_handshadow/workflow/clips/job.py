"""Work on many frames in the background. The session's thread stores what it gives."""

import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from queue import Empty, Full, Queue
from time import monotonic

from ...project import TOGETHER
from ..editing.jobs import Lane, check_wanted
from ..warm_up import warm_up
from .clip import Clip
from .model import ClipModel
from .propagation import Step

#: Steps are handed over when there are this many, or this long after the last were.
_TOGETHER, _SECONDS = 24, 0.3


class ClipJob:
    def __init__(
        self,
        lane: Lane,
        wake: Callable[[], None],
        clip: Clip,
        total: int,
        action: str,
        work: Callable[["ClipJob"], Iterator[Step]],
    ) -> None:
        self.clip, self.total, self.action = clip, total, action
        #: How many frames it has gone over, and how many of those it has changed.
        self.done = self.stored = 0
        #: The model that ``work`` uses, once it has one.
        self.model: ClipModel | None = None
        self._wake, self._stopped = wake, threading.Event()
        self._ready: Queue[list[Step]] = Queue(2)
        self._future = lane.submit(lambda: self._run(work))

    @property
    def is_approval(self) -> bool:
        return self.action.startswith(TOGETHER)

    @property
    def is_over(self) -> bool:
        return self._future.done() and self._ready.empty()

    @property
    def error(self) -> BaseException | None:
        return self._future.exception()

    def take(self) -> list[Step]:
        """Some of the steps that are ready. It never waits."""
        try:
            steps = self._ready.get_nowait()
        except Empty:
            return []
        self.done += len(steps)
        if not self._ready.empty():
            self._wake()
        return steps

    def stop(self) -> None:
        self._stopped.set()

    def tick(self) -> None:
        check_wanted(not self._stopped.is_set())

    def _run(self, work: Callable[["ClipJob"], Iterator[Step]]) -> None:
        warm_up().wait()
        steps, since = [], monotonic()
        for step in work(self):
            self.tick()
            steps.append(step)
            if len(steps) >= _TOGETHER or monotonic() - since > _SECONDS:
                self._hand_over(steps)
                steps, since = [], monotonic()
        self._hand_over(steps)

    def _hand_over(self, steps: list[Step]) -> None:
        while steps:
            self.tick()
            with suppress(Full):
                self._ready.put(steps, timeout=0.1)
                return self._wake()
        return None
