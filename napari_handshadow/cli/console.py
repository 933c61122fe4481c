"""What the commands share: opening a source, and telling the user how it goes."""

import re
import sys
from argparse import Namespace
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from tqdm import tqdm

from ..labels import HAND
from ..workflow.batches.batch import Progress
from ..workflow.dataset import Dataset, begun, labelled_names, open_dataset

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f]")


def tell_about(dataset: Dataset) -> None:
    for notice in dataset.notices:
        tell(notice)


def tell_of_guess(dataset: Dataset, remedy: str = "run this again") -> None:
    """For a project that was made without ``--task``."""
    other = "shadow" if HAND in dataset.project.labelled else "hand"
    tell(
        f"No --task was given, so the new project labels {labelled_names(dataset.project)}."
        f" If that is wrong, {remedy} with --task {other}."
    )


@contextmanager
def opened(arguments: Namespace, *, may_begin: bool = False) -> Iterator[Dataset]:
    """Without ``may_begin``, a source that has no project is refused."""
    source, file, clip = arguments.source, arguments.project, arguments.clip
    if not may_begin:
        with (dataset := open_dataset(source, file, clip=clip)).project:
            tell_about(dataset)
            yield dataset
        return
    with begun(source, file, arguments.task, clip) as (dataset, is_guessed):
        tell_about(dataset)
        is_guessed &= arguments.command != "edit"  # the dock shows the classes
        try:
            yield dataset
        except KeyboardInterrupt:  # the next run will not know that it was a guess
            if is_guessed:
                tell_of_guess(dataset)
            raise
        if is_guessed:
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
