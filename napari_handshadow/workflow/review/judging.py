"""Having the model look over a project: how unsure it is, and which approvals it disputes."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from ...labels import FIRST_OWN_CLASS, IGNORE
from ...project import Concern, Finding, Item, Origin, Packed, Project, ProjectError, Status
from .. import labelling
from ..batch import Batch, Job, Progress, images, no_progress
from ..dataset import Dataset
from ..labelling import Recipe
from ..lessons import Learned, Tutor
from ..suggesting import fresh_suggestion, heavy, suggest_all
from ..workers import ALL_CORES, Workers
from .doubt import Doubt
from .queue import UNFINISHED

_FOLDS = 3
_UNLEARNED = "network"


@dataclass
class Rated:
    rated: int = 0
    failures: dict[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        failed = f" {len(self.failures)} failed." if self.failures else ""
        return f"Rated {images(self.rated)} that had no rating.{failed}"


@dataclass
class Checked:
    approved: int = 0
    disputed: int = 0
    failures: dict[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        failed = f" {len(self.failures)} could not be checked." if self.failures else ""
        return f"The model disputes {self.disputed} of {images(self.approved)} approved.{failed}"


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

        def in_all(before: int) -> Progress:
            return lambda done, _: progress(before + done, len(items))

        suggested = suggest_all(replace(dataset, items=untouched), learned, in_all(0), workers)
        summary = Rated(suggested.stored, suggested.failures)
        batch = Batch(project, in_all(len(untouched)), summary.failures, workers)
        recipe = Recipe.of(project, learned)
        work = partial(_uncertainty, recipe=recipe)
        for _, finding in batch.run(work, batch.jobs(others), heavy(recipe, len(others))):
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

            def report(done: int, _: int, before: int = before) -> None:
                progress(before + done, len(approvals))

            unseen = {each.digest for each in judged}
            learned = tutor.teach(deep, without=unseen, progress=lambda *_: report(0, 0))
            recipe = replace(Recipe.of(project, learned), choice=("auto", None, None))
            judge = recipe.model or _UNLEARNED
            due = [
                items[each.item]
                for each in judged
                if not (each.item in known and known[each.item].judge == judge)
            ]
            batch = Batch(project, report, summary.failures, workers)
            work = partial(_dispute, recipe=recipe)
            for _, finding in batch.run(work, batch.jobs(due), heavy(recipe, len(due))):
                project.findings.note(finding)
            before += len(judged)
        summary.disputed = len(project.findings.flagged(Concern.DISPUTE).keys() & items.keys())
    return summary


def _uncertainty(job: Job, recipe: Recipe) -> Finding:
    stored = opinion = job.annotation
    if not stored.start:
        raise ProjectError("It has no labels to rate.")
    if not (stored.confidence and stored.origin == Origin.SUGGESTION):
        opinion = fresh_suggestion(labelling.photo_of(stored, job.path), recipe)
    labels = stored.start.unpack()
    classes = [id for id in recipe.classes if id in stored.classes]
    score = Doubt(labels, opinion, classes).uncertainty
    return Finding(job.item.id, Concern.UNCERTAINTY, stored.start.hash, score)


def _dispute(job: Job, recipe: Recipe) -> Finding:
    stored = job.annotation
    if not stored.approved:
        raise ProjectError("Its approval was taken back meanwhile.")
    opinion = fresh_suggestion(labelling.photo_of(stored, job.path), recipe)
    known = recipe.learned.model.classifiers if recipe.learned and recipe.model else ()
    labels = _without_unknown(stored.approved.unpack(), known)
    score, area = Doubt(labels, opinion, labelling.vouched(stored, recipe.classes)).dispute()
    judge, shown = recipe.model or _UNLEARNED, Packed.of(area) if score else None
    return Finding(job.item.id, Concern.DISPUTE, stored.approved.hash, score, judge, shown)


def _without_unknown(labels: np.ndarray, learned: Collection[int]) -> np.ndarray:
    """The model has no say about a class that it has not learned."""
    table = [id if id < FIRST_OWN_CLASS or id in learned else IGNORE for id in range(256)]
    return np.array(table, np.uint8)[labels]
