"""Background work whose late results cannot be mistaken for current ones."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Generic, TypeVar

Value = TypeVar("Value")


class Lane:
    """Threads for one kind of work. ``wake`` is called, from any thread, as each job ends."""

    def __init__(self, wake: Callable[[], None], threads: int = 1) -> None:
        self._wake = wake
        self._threads = ThreadPoolExecutor(threads, thread_name_prefix="handshadow")

    def submit(self, work: Callable[[], Value]) -> Future[Value]:
        future = self._threads.submit(work)
        future.add_done_callback(lambda done: None if done.cancelled() else self._wake())
        return future

    def close(self) -> None:
        self._wake = lambda: None
        self._threads.shutdown(wait=False, cancel_futures=True)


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


def cancel_all(owner: object) -> None:
    """Cancel every `Latest` among the owner's attributes."""
    for value in vars(owner).values():
        if isinstance(value, Latest):
            value.cancel()
