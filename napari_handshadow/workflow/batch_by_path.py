"""Suggesting and removing shadows in bulk, for callers that have paths, not an open dataset."""

from collections.abc import Collection
from pathlib import Path

from ..labels import TASK_CLASSES, Task
from ..project import Project
from .batch import Progress, no_progress
from .by_path import AnyPath
from .dataset import Dataset, open_dataset
from .deep_choice import deep_choice, load_deep
from .lessons import Learned, Tutor
from .removal import Removed, remove_all
from .suggesting import Suggested, suggest_all
from .workers import Workers


def suggest_labels(
    source: AnyPath,
    *,
    task: Task = "shadow",
    project: AnyPath | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> Suggested:
    """As ``handshadow suggest``. ``task`` is for a new project."""
    workers, dataset = Workers(jobs, scheduler), open_path(source, project, TASK_CLASSES[task])
    with dataset.project:
        return suggest_all(dataset, learned_by(dataset.project), progress, workers)


def remove_shadows(
    source: AnyPath,
    out: AnyPath,
    *,
    approved_only: bool = False,
    task: Task = "shadow",
    project: AnyPath | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> Removed:
    """As ``handshadow remove-shadow``. ``task`` is for a new project."""
    workers = Workers(jobs, scheduler)
    dataset = open_path(source, project, None if approved_only else TASK_CLASSES[task])
    with dataset.project:
        learned = None if approved_only else learned_by(dataset.project)
        return remove_all(
            dataset,
            Path(out),
            learned,
            approved_only=approved_only,
            progress=progress,
            workers=workers,
        )


def open_path(
    source: AnyPath, project: AnyPath | None, classes: Collection[int] | None = None
) -> Dataset:
    return open_dataset(Path(source), Path(project) if project else None, classes)


def chosen_deep(project: Project) -> str | None:
    """The deep model that this user chose for the project, loaded."""
    if deep := deep_choice(project.path):
        load_deep(deep)
    return deep


def learned_by(project: Project) -> Learned | None:
    is_used = project.settings.method == "auto"
    return Tutor(project.path).teach(chosen_deep(project)) if is_used else None
