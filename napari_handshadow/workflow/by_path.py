"""Importing and exporting for callers that have paths, not an open dataset."""

from pathlib import Path
from typing import Any

from ..labels import Task
from .batch_by_path import learned_by
from .clips.videos import OVERLAY, Overlaid, export_overlays
from .dataset import AnyPath, begun, open_dataset
from .exports.exporting import Summary, export
from .gestures.export import GESTURES, Tagged, export_gestures
from .imports import importing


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
    with begun(Path(source), Path(project) if project else None, task, clip) as (dataset, is_blank):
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
        if options.get("unapproved") and dataset.has_suggestions:
            options["learned"] = learned_by(dataset)
        return export(dataset, Path(out), format, **options)
