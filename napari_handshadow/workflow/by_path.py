"""Importing and exporting for callers that have paths, not an open dataset."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

from ..formats import LabelsError
from ..labels import Task
from .clips.videos import OVERLAY, Overlaid, export_overlays
from .dataset import Dataset, open_dataset, open_or_begin
from .exports.exporting import Summary, export
from .gestures.export import GESTURES, Tagged, export_gestures
from .imports import importing

AnyPath = str | PathLike[str]


def import_labels(
    source: AnyPath,
    labels: AnyPath,
    format: str | None = None,
    *,
    task: Task | None = None,
    clip: bool | None = None,
    project: AnyPath | None = None,
    **options: Any,
) -> importing.Imported:
    """As ``handshadow import``, with the options of `imports.importing.import_labels`."""
    with opened_for_import(Path(source), Path(project) if project else None, task, clip) as opened:
        dataset, is_blank = opened
        return importing.import_labels(
            dataset, Path(labels), format, adopt_classes=is_blank, **options
        )


def export_labels(
    source: AnyPath,
    out: AnyPath,
    format: str = "png",
    *,
    project: AnyPath | None = None,
    **options: Any,
) -> Summary | Overlaid | Tagged:
    """As ``handshadow export``. The options are those of `workflow.exports.exporting.export`."""
    dataset = open_dataset(Path(source), Path(project) if project else None)
    with dataset.project:
        if format == OVERLAY:
            return export_overlays(dataset, Path(out), **options)
        if format == GESTURES:
            return export_gestures(dataset, Path(out), **options)
        return export(dataset, Path(out), format, **options)


@contextmanager
def opened_for_import(
    source: Path, project_file: Path | None, task: str | None, clip: bool | None = None
) -> Iterator[tuple[Dataset, bool]]:
    """The dataset, and whether its project is new and nobody has said what it labels.

    A refused import takes its new project with it, which would be in the way of the next try.
    """
    dataset, is_new = open_or_begin(source, project_file, task, clip)
    is_unused = False
    try:
        with dataset.project as project:
            try:
                yield dataset, is_new and not task
            except LabelsError:
                is_unused = is_new and not project.revisions.beginnings()
                raise
    finally:
        if is_unused:
            dataset.project.path.unlink()
