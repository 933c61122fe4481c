"""Having the model look over a project: how unsure it is, and which approvals it disputes."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from ...labels import FIRST_OWN_CLASS, IGNORE
from ...project import (
    Annotation,
    Concern,
    Finding,
    Item,
    Origin,
    Packed,
    Project,
    ProjectError,
    Status,
)
from .. import labelling
from ..batches.batch import Batch, Job, Progress, images, no_progress, part_of
from ..batches.suggesting import fresh_suggestion, heavy, suggest_all
from ..batches.workers import ALL_CORES, Workers
from ..clips.model import Models
from ..dataset import Dataset
from ..labelling import Recipe
from ..learning.lessons import Learned, Tutor
from ..wording import with_counts
from .doubt import Doubt
from .queue import UNFINISHED

_FOLDS = 3
_UNLEARNED = "network"


@dataclass
class Rated:
    rated: int = 0
    failures: dict[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        first = f"Rated {images(self.rated)} that had no rating."
        return with_counts(first, {"failed": len(self.failures)})


@dataclass
class Checked:
    approved: int = 0
    disputed: int = 0
    failures: dict[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        first = f"The model disputes {self.disputed} of {images(self.approved)} approved."
        return with_counts(first, {"could not be checked": len(self.failures)})


def unrated(dataset: Dataset, project: Project) -> list[Item]:
    wanted = {item.id for item in project.items() if item.status in UNFINISHED}
    wanted -= project.findings.holding(Concern.UNCERTAINTY).keys()
    return [item for item in dataset.items if item.id in wanted]


def rate_uncertainty(
    dataset: Dataset,
    learned: Learned | None,
    progress: Progress = no_progress,
    workers: Workers = ALL_CORES,
) -> Rated:
    """Rate each unfinished image that has no rating yet. New ones get a suggestion for that."""
    with Project(dataset.project.path) as project:
        items = unrated(dataset, project)
        new = {item.id for item in project.items() if item.status == Status.NEW}
        untouched = [item for item in items if item.id in new]
        others = [item for item in items if item.id not in new]
        first, rest = (part_of(progress, before, len(items)) for before in (0, len(untouched)))
        suggested = suggest_all(replace(dataset, items=untouched), learned, first, workers)
        summary = Rated(suggested.stored, suggested.failures)
        batch = Batch(project, rest, summary.failures, workers)
        recipe = Recipe.of(project, learned)
        for finding in _judged(
            batch, others, _uncertainty, recipe, Models(project.path, dataset.clips)
        ):
            project.findings.note(finding)
            summary.rated += 1
    return summary


def find_disputes(
    dataset: Dataset,
    deep: str | None = None,
    progress: Progress = no_progress,
    workers: Workers = ALL_CORES,
) -> Checked:
    """Judge each approved image by a model that did not learn from it, and flag the worst.

    Verdicts are saved as they are made, so a second run does only what is left or out of date.
    """
    with Project(dataset.project.path) as project:
        items = {item.id: item for item in dataset.items}
        approvals = [each for each in project.revisions.approvals() if each.item in items]
        if not approvals:
            raise ProjectError("No image is approved yet, so there is nothing to check.")
        summary, tutor = Checked(len(approvals)), Tutor(project.path)
        known, before = project.findings.holding(Concern.DISPUTE), 0
        for fold in range(_FOLDS):
            judged = [each for each in approvals if int(each.digest[:8], 16) % _FOLDS == fold]
            if not judged:
                continue
            report = part_of(progress, before, len(approvals))
            unseen = {each.digest for each in judged}
            learned = None
            if dataset.photos:
                learned = tutor.teach(deep, without=unseen, progress=_standing_still(report))
            recipe = replace(Recipe.of(project, learned), choice=("auto", None, None))
            judge = recipe.model or _UNLEARNED
            due = [
                items[each.item]
                for each in judged
                if items[each.item].clip
                or not (each.item in known and known[each.item].judge == judge)
            ]
            batch = Batch(project, report, summary.failures, workers)
            models = Models(project.path, dataset.clips, without={each.item for each in judged})
            for finding in _judged(batch, due, _dispute, recipe, models):
                project.findings.note(finding)
            before += len(judged)
        summary.disputed = len(project.findings.flagged(Concern.DISPUTE).keys() & items.keys())
    return summary


def _standing_still(progress: Progress) -> Progress:
    """For work that is not counted, but can be cancelled."""
    return lambda *_: progress(0, 0)


def _judged(
    batch: Batch, items: list[Item], judge: Callable[..., Finding], recipe: Recipe, models: Models
) -> Iterator[Finding]:
    """Frames are judged here and in order, as their clip's model cannot be sent to workers."""
    photos = [item for item in items if not item.clip]
    frames = sorted((item for item in items if item.clip), key=lambda item: (item.clip, item.id))
    work = partial(judge, recipe=recipe, models=None)
    yield from (
        found for _, found in batch.run(work, batch.jobs(photos), heavy(recipe, len(photos)))
    )
    here = Batch(batch.project, batch.progress, batch.failures)
    work = partial(judge, recipe=recipe, models=models)
    yield from (found for _, found in here.run(work, here.jobs(frames)))


def _opinion(job: Job, recipe: Recipe, models: Models | None) -> Annotation:
    photo = job.photo()
    return models.suggestion(job.item) if models else fresh_suggestion(photo, recipe)


def _uncertainty(job: Job, recipe: Recipe, models: Models | None) -> Finding:
    stored = opinion = job.annotation
    if not stored.start:
        raise ProjectError("It has no labels to rate.")
    if not (stored.confidence and stored.origin == Origin.SUGGESTION):
        opinion = _opinion(job, recipe, models)
    labels = stored.start.unpack()
    classes = [id for id in recipe.classes if id in stored.classes]
    score = Doubt(labels, opinion, classes).uncertainty
    return Finding(job.item.id, Concern.UNCERTAINTY, stored.start.hash, score)


def _dispute(job: Job, recipe: Recipe, models: Models | None) -> Finding:
    stored = job.annotation
    if not stored.approved:
        raise ProjectError("Its approval was taken back meanwhile.")
    opinion = _opinion(job, recipe, models)
    known = recipe.learned.model.classifiers if recipe.learned and recipe.model else ()
    labels = _without_unknown(stored.approved.unpack(), known)
    score, area = Doubt(labels, opinion, labelling.vouched(stored, recipe.classes)).dispute()
    judge, shown = recipe.model or _UNLEARNED, Packed.of(area) if score else None
    return Finding(job.item.id, Concern.DISPUTE, stored.approved.hash, score, judge, shown)


def _without_unknown(labels: np.ndarray, learned: Collection[int]) -> np.ndarray:
    """The model has no say about a class that it has not learned."""
    table = [id if id < FIRST_OWN_CLASS or id in learned else IGNORE for id in range(256)]
    return np.array(table, np.uint8)[labels]
