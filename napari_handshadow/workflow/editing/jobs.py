"""Background work whose late results cannot be mistaken for current ones."""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextvars import ContextVar
from typing import Generic, TypeVar

Value = TypeVar("Value")

#: In a lane's thread: the event of that lane's closing.
_closing: ContextVar[threading.Event | None] = ContextVar("closing", default=None)


class Lane:
    """Threads for one kind of work. ``wake`` is called, from any thread, as each job ends."""

    def __init__(self, wake: Callable[[], None], threads: int = 1) -> None:
        self._wake, self._closed = wake, threading.Event()
        self._threads = ThreadPoolExecutor(threads, "handshadow", _closing.set, (self._closed,))

    def submit(self, work: Callable[[], Value]) -> Future[Value]:
        future = self._threads.submit(work)
        future.add_done_callback(lambda done: None if done.cancelled() else self._wake())
        return future

    def close(self) -> None:
        self._wake = lambda: None
        self._closed.set()
        self._threads.shutdown(wait=False, cancel_futures=True)


class Lanes:
    def __init__(self, wake: Callable[[], None]) -> None:
        self.decoding = Lane(wake)
        # Two, so that an image that the user jumps to does not wait for one prepared ahead.
        self.preparing = Lane(wake, threads=2)
        # One, as a Segmenter serves one thread at a time.
        self.solving = Lane(wake)
        self.checking = Lane(wake)
        self.removing = Lane(wake)
        self.learning = Lane(wake)
        # For clips: one frame's suggestion, the model that gives it, and work on many frames.
        self.suggesting = Lane(wake)
        self.teaching = Lane(wake)
        self.propagating = Lane(wake)
        self.posing = Lane(wake)
        # For gestures: reading clips, and learning from their tags.
        self.observing = Lane(wake)
        self.recognising = Lane(wake)

    def close(self) -> None:
        for lane in vars(self).values():
            lane.close()


class Latest(Generic[Value]):
    """A value that is computed again whenever what it depends on, its key, changes.

    Results are fetched by key and never pushed, so one for an older key is simply not seen.
    """

    def __init__(self, lane: Lane) -> None:
        self._lane = lane
        self._key: object = None
        self._future: Future[Value] | None = None

    def request(self, key: object, work: Callable[[], Value]) -> Future[Value]:
        if self._future is None or key != self._key:
            self.cancel()
            self._key, self._future = key, self._lane.submit(work)
        return self._future

    def get(self, key: object, work: Callable[[], Value]) -> Value | None:
        """The value, or None while it is being computed. Raises what ``work`` raised."""
        future = self.request(key, work)
        return future.result() if future.done() else None

    def cancel(self) -> None:
        if self._future:
            self._future.cancel()
        self._future = None


def check_wanted(is_wanted: bool = True) -> None:
    """For a job to call now and then: it ends there if it is not, or if its lane has closed."""
    closing = _closing.get()
    if not is_wanted or (closing and closing.is_set()):
        raise CancelledError


def cancel_all(owner: object) -> None:
    """Cancel every `Latest` among the owner's attributes."""
    for value in vars(owner).values():
        if isinstance(value, Latest):
            value.cancel()
