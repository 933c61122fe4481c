"""Running one function over many images, past those that fail."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Generic, TypeVar

from ...media import Photo, UnreadableImage
from ...project import Annotation, Item, Project, ProjectError, Revision, Settings
from .. import labelling
from ..wording import counted
from .workers import Workers

Result = TypeVar("Result")
Progress = Callable[[int, int], None]


def no_progress(done: int, total: int) -> None:
    pass


def part_of(progress: Progress, before: int, total: int) -> Progress:
    """For one part of a larger job, of which ``before`` out of ``total`` are done."""
    return lambda done, _: progress(before + done, total)


@dataclass(frozen=True)
class Job:
    """One image. Like the function that works on it, it can be sent to another process."""

    item: Item
    path: Path
    head: Revision | None

    @property
    def annotation(self) -> Annotation:
        return self.head.annotation if self.head else Annotation()

    def photo(self, annotation: Annotation | None = None) -> Photo:
        """If it is still the one that the labels were made on."""
        return labelling.photo_of(annotation or self.annotation, self.path, self.item.frame)

    def in_effect(
        self, stored: Annotation, settings: Settings, classes: tuple[int, ...]
    ) -> Annotation:
        if self.item.clip:
            return labelling.frame_in_effect(stored, settings, classes, stored.digest)
        return labelling.in_effect(stored, settings, classes)

    def key(self, *more: object) -> str:
        """A file name that changes with the photo, its labels and ``more``, for resuming."""
        stamp = None
        with suppress(OSError):  # reading the photo will name the fault
            stat = self.path.stat()
            stamp = stat.st_size, stat.st_mtime_ns
        facts = str(self.path), self.item.frame, stamp, self.head and self.head.uuid, more
        return hashlib.sha256(ascii(facts).encode()).hexdigest()[:24]


AnyJob = TypeVar("AnyJob", bound=Job)


@dataclass
class Batch:
    """Only the thread that runs it reads or writes the project; the work gets values alone.

    To cancel it, raise from ``progress``.
    """

    project: Project
    progress: Progress = no_progress
    #: The reason, by the image's name.
    failures: dict[str, str] = field(default_factory=dict)
    workers: Workers = Workers(jobs=1)  # noqa: RUF009 (frozen)
    _reached: tuple[int, int] = field(default=(0, 0), init=False)
    #: Jobs that have been read ahead for the workers, and so are not done.
    _under_way: int = field(default=0, init=False)

    def jobs(self, items: list[Item]) -> Iterator[Job]:
        """Read one at a time, so that memory does not grow with the project."""
        for done, item in enumerate(items):
            self._reached = done - self._under_way, len(items)
            self.progress(*self._reached)
            try:
                head = self.project.revisions.head(item.id)
            except ProjectError as error:
                self.failures[item.name] = str(error)
            else:
                yield Job(item, self.project.root / item.path, head)

    def run(
        self, work: Callable[[AnyJob], Result], jobs: Iterable[AnyJob], heavy: int = 0
    ) -> Iterator[tuple[AnyJob, Result]]:
        """The jobs that succeed, in order. ``heavy`` is as for `Workers.run`."""
        outcomes = self.workers.run(
            partial(attempt, work),
            self._handed_out(jobs),
            heavy,
            lambda: self.progress(*self._reached),
        )
        with closing(outcomes):
            for job, outcome in outcomes:
                self._under_way -= 1
                if isinstance(outcome, str):
                    self.failures[job.item.name] = outcome
                else:
                    yield job, outcome.result

    def _handed_out(self, jobs: Iterable[AnyJob]) -> Iterator[AnyJob]:
        for job in jobs:
            self._under_way += 1
            yield job


@dataclass(frozen=True)
class Done(Generic[Result]):
    result: Result


def attempt(work: Callable[[AnyJob], Result], job: AnyJob) -> Done[Result] | str:
    """The result, or why there is none."""
    try:
        return Done(work(job))
    except (UnreadableImage, ProjectError, ValueError) as error:
        return str(error)
    except Exception as error:  # whatever stops one image must not stop the others
        return f"{type(error).__name__}: {error}"


def images(count: int) -> str:
    return counted(count, "image")
