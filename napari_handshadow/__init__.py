"""Label shadows and hands with a few strokes. The names here load on first use, without Qt."""

from importlib import import_module
from typing import Any

_HOMES = {
    "ExportError": "formats",
    "LabelsError": "formats.reading.source",
    "ProjectError": "project",
    "Review": "workflow.review.api",
    "Segmenter": "segment",
    "Suggestion": "segment",
    "UnknownValues": "workflow.imports.meaning",
    "WhichOrientation": "workflow.imports.passes",
    "estimate_poses": "pose",
    "export_labels": "workflow.by_path",
    "import_labels": "workflow.by_path",
    "learn": "suggesters.learned",
    "learn_gestures": "gesture",
    "minimize": "cut",
    "open_video": "media",
    "remove_shadow": "matte",
    "remove_shadows": "workflow.batch_by_path",
    "suggest": "segment",
    "suggest_labels": "workflow.batch_by_path",
    "suggest_video": "video",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
