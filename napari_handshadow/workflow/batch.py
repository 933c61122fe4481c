"""Running one function over many images, past those that fail."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, TypeVar

from ..media import UnreadableImage
from ..project import Annotation, Item, Project, ProjectError, Revision

Result = TypeVar("Result")
Progress = Callable[[int, int], None]


def no_progress(done: int, total: int) -> None:
    pass


@dataclass(frozen=True)
class Job:
    """One image. Like the function that works on it, it can be sent to another process."""

    item: Item
    path: Path
    head: Revision | None

    @property
    def annotation(self) -> Annotation:
        return self.head.annotation if self.head else Annotation()


@dataclass
class Batch:
    """Only the thread that runs it reads or writes the project; the work gets values alone.

    To cancel it, raise from ``progress``.
    """

    project: Project
    progress: Progress = no_progress
    #: The reason, by the image's path.
    failures: dict[str, str] = field(default_factory=dict)

    def jobs(self, items: list[Item]) -> Iterator[Job]:
        """Read one at a time, so that memory does not grow with the project."""
        for done, item in enumerate(items):
            self.progress(done, len(items))
            try:
                head = self.project.revisions.head(item.id)
            except ProjectError as error:
                self.failures[item.path] = str(error)
            else:
                yield Job(item, self.project.root / item.path, head)

    def run(
        self, work: Callable[[Job], Result], jobs: Iterable[Job]
    ) -> Iterator[tuple[Job, Result]]:
        for job in jobs:
            outcome = attempt(work, job)
            if isinstance(outcome, str):
                self.failures[job.item.path] = outcome
            else:
                yield job, outcome.result


@dataclass(frozen=True)
class Done(Generic[Result]):
    result: Result


def attempt(work: Callable[[Job], Result], job: Job) -> Done[Result] | str:
    """The result, or why there is none."""
    try:
        return Done(work(job))
    except (UnreadableImage, ProjectError, ValueError) as error:
        return str(error)
    except Exception as error:  # whatever stops one image must not stop the others
        return f"{type(error).__name__}: {error}"


def images(count: int) -> str:
    return f"{count} image{'s' * (count != 1)}"
