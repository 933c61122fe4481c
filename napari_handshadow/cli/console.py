"""What the commands share: opening a source, and telling the user how it goes."""

import re
import sys
from argparse import Namespace
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from tqdm import tqdm

from ..labels import HAND, LIT
from ..workflow.batches.batch import Progress
from ..workflow.dataset import Dataset, open_dataset, open_or_begin, set_task

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f]")


def tell_about(dataset: Dataset, arguments: Namespace) -> None:
    if arguments.task and (arguments.task == "hand") != (HAND in dataset.project.labelled):
        if set_task(dataset.project, arguments.task):
            tell(f"The project held only suggestions, and now labels {_labelled(dataset)}.")
        else:
            tell("--task is for new projects. This one's classes are in the editor, under Classes.")
    for notice in dataset.notices:
        tell(notice)


def tell_of_guess(dataset: Dataset, remedy: str = "run this again") -> None:
    """For a project that was made without ``--task``."""
    other = "shadow" if HAND in dataset.project.labelled else "hand"
    tell(
        f"No --task was given, so the new project labels {_labelled(dataset)}."
        f" If that is wrong, {remedy} with --task {other}."
    )


def _labelled(dataset: Dataset) -> str:
    *others, last = (c.name.lower() for c in dataset.project.classes if c.labelled and c.id != LIT)
    return f"{', '.join(others)} and {last}" if others else last


@contextmanager
def opened(arguments: Namespace, *, may_begin: bool = False) -> Iterator[Dataset]:
    """Without ``may_begin``, a source that has no project is refused."""
    source, file, clip = arguments.source, arguments.project, arguments.clip
    if may_begin:
        dataset, is_new = open_or_begin(source, file, arguments.task, clip)
    else:
        dataset, is_new = open_dataset(source, file, clip=clip), False
    with dataset.project:
        tell_about(dataset, arguments)
        yield dataset
        if is_new and not arguments.task and arguments.command != "edit":  # the dock shows them
            tell_of_guess(dataset)


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    with tqdm(desc=title, unit=" images", leave=False, disable=None) as bar:

        def update(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield update


def conclude(summary: object, failures: Mapping[str, str]) -> int:
    """Print the result, and give the exit status."""
    for path, reason in failures.items():
        tell(f"{path}: {reason}")
    show(summary)
    return 1 if failures else 0


def show(result: object) -> None:
    print("\n".join(map(plain, str(result).split("\n"))))


def tell(message: str) -> None:
    print(plain(message), file=sys.stderr)


def plain(text: str) -> str:
    """On one line, so that no name from a file can control the terminal."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)
