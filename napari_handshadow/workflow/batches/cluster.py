"""A batch on dask.distributed. Workers read photos and return values; they write nothing."""

import time
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from ...project import ProjectError
from .workers import CRASHED, TICK_SECONDS, Tick, Work

if TYPE_CHECKING:
    from .batch import Job

_CONNECT_SECONDS = 10
#: Long enough for a cluster that starts its workers on demand.
_PATIENCE_SECONDS = 300
_COUNTED_EVERY_SECONDS = 2
_GO_ON = "What was finished is kept: run it again to go on."


class Cluster:
    def __init__(self, address: str, work: Work) -> None:
        try:
            from distributed import Client
        except ImportError as error:
            raise ProjectError(
                'A scheduler needs the "dask" extra. In the folder that you installed'
                ' napari-handshadow from, run: pip install ".[dask]"'
            ) from error
        self._address = address
        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise ProjectError(f"No dask scheduler answers at {address}: {error}") from error
        self._threads, self._counted_at, self._staffed_at = 0, 0.0, time.monotonic()
        # A task and not scattered data, which would be lost with the workers that hold it.
        self._work = self._client.submit(_itself, work, pure=False)

    @property
    def size(self) -> int:
        now = time.monotonic()
        if now - self._counted_at > _COUNTED_EVERY_SECONDS:
            with self._explained():
                self._threads, self._counted_at = sum(self._client.nthreads().values()), now
        if self._threads:
            self._staffed_at = now
        return max(self._threads, 1)

    def submit(self, job: "Job") -> Any:
        with self._explained():
            return self._client.submit(_do, self._work, job, job.path.exists(), pure=False)

    def result(self, job: "Job", future: Any, tick: Tick) -> Any:
        from distributed import KilledWorker

        while True:
            with self._explained(), suppress(TimeoutError):
                try:
                    return future.result(TICK_SECONDS)
                except KilledWorker:
                    return CRASHED
            tick()
            if self.size and time.monotonic() - self._staffed_at > _PATIENCE_SECONDS:
                raise ProjectError(f"The cluster at {self._address} has no workers. {_GO_ON}")

    def close(self) -> None:
        self._client.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (Exception, CancelledError) as error:  # an image's own faults come back as values
            reason = str(error).strip().partition("\n")[0] or type(error).__name__
            raise ProjectError(
                f"The cluster at {self._address} failed: {reason.rstrip('.')}. {_GO_ON}"
            ) from error


def _itself(work: Work) -> Work:
    return work


def _do(work: Work, job: "Job", is_there: bool) -> Any:
    if is_there and not job.path.exists():
        raise FileNotFoundError(f"a worker cannot see {job.path}. All need the photos at that path")
    return work(job)
