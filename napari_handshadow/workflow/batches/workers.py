"""Where a batch's work is done: here, in other processes, or on a dask cluster."""

import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import BrokenExecutor, Future, wait
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any, Protocol

from threadpoolctl import threadpool_limits

from ...parallel import cores, in_order

Work = Callable[[Any], Any]
Tick = Callable[[], None]

CRASHED = "The process that worked on it died, perhaps for lack of memory."
#: While a result is awaited, the user gets a chance to cancel this often.
TICK_SECONDS = 0.2
#: Fewer tasks than this are done before a process has started.
_WORTH_PROCESSES = 24
_ONE_THREAD_EACH = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1"
)


class Pool(Protocol):
    @property
    def size(self) -> int: ...
    def submit(self, task: Any) -> Any: ...
    def result(self, task: Any, future: Any, tick: Tick) -> Any: ...
    def close(self) -> None: ...


@dataclass(frozen=True)
class Workers:
    #: How many of this computer's cores; all of them by default.
    jobs: int | None = None
    #: The address of a dask scheduler, whose workers are used instead.
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and (self.jobs < 1 or self.scheduler):
            raise ValueError("jobs must be at least 1, and cannot go with a scheduler")

    def run(
        self, work: Work, tasks: Iterable[Any], heavy: int, tick: Tick
    ) -> Generator[tuple[Any, Any], None, None]:
        """Each task with its result, or `CRASHED`, in order. Only a few are in memory at once.

        ``heavy`` is about how many of the tasks hold the interpreter, and so need processes.
        """
        jobs = self.jobs or cores()
        if self.scheduler is not None:
            from .cluster import Cluster

            yield from _through(Cluster(self.scheduler, work), tasks, tick)
        elif jobs == 1:
            yield from ((task, work(task)) for task in tasks)
        elif heavy >= _WORTH_PROCESSES:
            yield from _through(_Processes(min(jobs, heavy), work), tasks, tick)
        else:
            with threadpool_limits(1, "blas"):  # its idle threads would spin against ours
                yield from in_order(work, tasks, jobs)


ALL_CORES = Workers()


def _through(
    pool: Pool, tasks: Iterable[Any], tick: Tick
) -> Generator[tuple[Any, Any], None, None]:
    running: deque[tuple[Any, Any]] = deque()
    with closing(pool):
        for task in tasks:
            running.append((task, pool.submit(task)))
            while len(running) > 3 * pool.size:
                oldest, future = running.popleft()
                yield oldest, pool.result(oldest, future, tick)
        for task, future in running:
            yield task, pool.result(task, future, tick)


class _Processes:
    """From loky, which unlike the standard library does not run the user's script again."""

    def __init__(self, size: int, work: Work) -> None:
        self.size, self._work = size, work
        self._executor = self._started(size)

    def submit(self, task: Any) -> Future[Any]:
        try:
            return self._executor.submit(_do, task)
        except BrokenExecutor:
            self._executor = self._started(self.size)
            return self._executor.submit(_do, task)

    def result(self, task: Any, future: Future[Any], tick: Tick) -> Any:
        if _survives(future, tick):
            return future.result()
        # One death fails every task under way. Alone, only the guilty one fails again.
        alone = self._started(1)
        try:
            future = alone.submit(_do, task)
            return future.result() if _survives(future, tick) else CRASHED
        finally:
            alone.shutdown(kill_workers=True)

    def close(self) -> None:
        self._executor.shutdown(kill_workers=True)

    def _started(self, size: int) -> Any:
        from loky import ProcessPoolExecutor

        return ProcessPoolExecutor(
            size,
            initializer=_take_on,
            initargs=(self._work, os.getpid()),
            env=_ONE_THREAD_EACH,
        )


def _survives(future: Future[Any], tick: Tick) -> bool:
    while not wait([future], TICK_SECONDS).done:
        tick()
    return not isinstance(future.exception(), BrokenExecutor)


#: In a worker process: its work, which holds the model and so is sent only once.
_taken_on: list[Work] = []


def _take_on(work: Work, coordinator: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the coordinator's to handle
    threading.Thread(target=_end_with, args=(coordinator,), daemon=True).start()
    _taken_on.append(work)


def _end_with(coordinator: int) -> None:
    """A coordinator that is killed cannot stop its workers."""
    import psutil

    with suppress(psutil.NoSuchProcess):
        psutil.Process(coordinator).wait()
    os._exit(1)


def _do(task: Any) -> Any:
    return _taken_on[0](task)
