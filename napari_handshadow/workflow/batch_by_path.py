"""Suggesting and removing shadows in bulk, for callers that have paths, not an open dataset."""

from pathlib import Path

from ..labels import Task
from ..project import Project
from .batches.batch import Progress, no_progress
from .batches.removal import Removed, remove_all
from .batches.suggesting import Suggested, suggest_all
from .batches.workers import Workers
from .dataset import AnyPath, Dataset, open_dataset, open_or_begin
from .learning.deep_choice import deep_choice, load_deep
from .learning.lessons import Learned, Tutor


def suggest_labels(
    source: AnyPath,
    *,
    task: Task | None = None,
    clip: bool | None = None,
    project: AnyPath | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> Suggested:
    """As ``handshadow suggest``. ``task`` is for a new project."""
    workers, dataset = Workers(jobs, scheduler), _begun(source, project, task, clip)
    with dataset.project:
        return suggest_all(dataset, learned_by(dataset), progress, workers)


def remove_shadows(
    source: AnyPath,
    out: AnyPath,
    *,
    approved_only: bool = False,
    task: Task | None = None,
    clip: bool | None = None,
    project: AnyPath | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> Removed:
    """As ``handshadow remove-shadow``. ``task`` is for a new project."""
    workers = Workers(jobs, scheduler)
    dataset = open_path(source, project) if approved_only else _begun(source, project, task, clip)
    with dataset.project:
        learned = None if approved_only else learned_by(dataset)
        return remove_all(
            dataset,
            Path(out),
            learned,
            approved_only=approved_only,
            progress=progress,
            workers=workers,
        )


def open_path(source: AnyPath, project: AnyPath | None, clip: bool | None = None) -> Dataset:
    return open_dataset(Path(source), Path(project) if project else None, clip=clip)


def _begun(
    source: AnyPath, project: AnyPath | None, task: Task | None, clip: bool | None
) -> Dataset:
    return open_or_begin(Path(source), Path(project) if project else None, task, clip)[0]


def chosen_deep(project: Project) -> str | None:
    """The deep model that this user chose for the project, loaded."""
    if deep := deep_choice(project.path):
        load_deep(deep)
    return deep


def learned_by(dataset: Dataset) -> Learned | None:
    project = dataset.project
    is_used = project.settings.method == "auto" and dataset.photos
    return Tutor(project.path).teach(chosen_deep(project)) if is_used else None
