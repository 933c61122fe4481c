"""Work on all cores, with results in order and only a few of them in memory."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_order(
    work: Callable[[Task], Result], tasks: Iterable[Task], workers: int | None = None
) -> Generator[tuple[Task, Result], None, None]:
    """Threads suffice for work that is mostly outside the interpreter, such as decoding.

    Close the iterator before removing anything that ``work`` uses.
    """
    workers = workers or cores()
    running: deque[tuple[Task, Future[Result]]] = deque()
    threads = ThreadPoolExecutor(workers, thread_name_prefix="handshadow")
    try:
        for task in tasks:
            running.append((task, threads.submit(work, task)))
            if len(running) > 2 * workers:
                oldest, future = running.popleft()
                yield oldest, future.result()
        for task, future in running:
            yield task, future.result()
    finally:
        threads.shutdown(cancel_futures=True)
