"""Going over the images that have labels to import: first to look, and then to store."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from ...formats import LabelsError
from ...formats.masks.survey import Survey
from ...formats.matching.pairing import Pairing
from ...parallel import in_order
from ...project import Item, Project
from ..batches.batch import Batch, Done, Progress, attempt, images
from ..wording import with_reasons
from .work import ImportJob, Method, glance, seems_stored, some

Result = TypeVar("Result")


class WhichOrientation(LabelsError):
    """Ask how the masks were made, and import again with the answer as ``orientation``."""

    def __init__(self, suspects: list[str], turned: int) -> None:
        super().__init__(
            f"Of {images(turned)} turned by an EXIF orientation, {len(suspects)} seem to have been "
            f"labelled on the stored pixels, not as shown: {some(suspects)}."
        )


@dataclass
class Passes:
    """An image that fails is named in ``failures``, and left out of later passes."""

    project: Project
    items: list[Item]
    pairing: Pairing
    failures: dict[str, str]
    workers: int | None
    progress: Progress

    def __post_init__(self) -> None:
        self.items = [item for item in self.items if item.name in self.pairing.parts]

    def require_some(self) -> None:
        if not self.items:
            raise LabelsError(with_reasons("Nothing to import.", self.failures))

    def over(
        self, items: list[Item], work: Callable[[ImportJob], Result]
    ) -> Iterator[tuple[ImportJob, Result]]:
        jobs = (
            ImportJob(job.item, job.path, job.head, self.pairing.parts[job.item.name])
            for job in Batch(self.project, self.progress, self.failures).jobs(items)
        )

        def attempted(job: ImportJob) -> Done[Result] | str:
            return attempt(lambda _: work(job), job)

        failed = set()
        with closing(in_order(attempted, jobs, self.workers)) as outcomes:
            for job, outcome in outcomes:
                if isinstance(outcome, str):
                    self.failures[job.title] = outcome
                    failed.add(job.item.id)
                else:
                    yield job, outcome.result
        self.items = [item for item in self.items if item.id not in failed]

    def survey(self, resize: bool) -> tuple[Survey, list[Item]]:
        """The masks' values, and the items whose photos are turned."""
        survey, turned = Survey(), []
        for job, (glances, is_turned) in self.over(self.items, partial(glance, resize=resize)):
            for each, labelled in zip(glances, job.parts.values(), strict=True):
                survey.add(each, labelled.title)
            turned += [job.item] * (is_turned and not job.annotation.holds_work)
        return survey, turned

    def check_orientation(self, turned: list[Item], method: Method) -> None:
        verdicts = self.over(turned, partial(seems_stored, method=method))
        if suspects := [job.item.name for job, is_stored in verdicts if is_stored]:
            raise WhichOrientation(suspects, len(turned))
