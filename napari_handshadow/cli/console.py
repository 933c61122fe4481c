"""What the commands share: opening a source, and telling the user how it goes."""

import sys
from argparse import Namespace
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from tqdm import tqdm

from ..labels import HAND, TASK_CLASSES
from ..workflow.batch import Progress
from ..workflow.dataset import Dataset, open_dataset


def tell_about(dataset: Dataset, arguments: Namespace) -> None:
    if arguments.task and (arguments.task == "hand") != (HAND in dataset.project.labelled):
        tell("--task is for new projects. Change this one's classes in the editor, under Classes.")
    for notice in dataset.notices:
        tell(notice)


@contextmanager
def opened(arguments: Namespace, task: str | None) -> Iterator[Dataset]:
    """A new project labels ``task``. Without one, a source that has no project is refused."""
    dataset = open_dataset(arguments.source, arguments.project, TASK_CLASSES.get(task or ""))
    with dataset.project:
        tell_about(dataset, arguments)
        yield dataset


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    with tqdm(desc=title, unit=" images", leave=False, disable=None) as bar:

        def show(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield show


def conclude(summary: object, failures: Mapping[str, str]) -> int:
    """Print the result, and give the exit status."""
    for path, reason in failures.items():
        tell(f"{path}: {reason}")
    print(summary)
    return 1 if failures else 0


def tell(message: str) -> None:
    print(message, file=sys.stderr)
