"""The project file: one SQLite database with the classes, the images and every edit."""

from .classes import PRESETS, LabelClass, Preset, built_in_classes, matching_ids, new_class
from .database import Conflict, ProjectError
from .location import PROJECT_NAME, PROJECT_SUFFIX, data_folder, find_project, place_project
from .records import (
    DEFAULT_WEIGHTS,
    Annotation,
    Approval,
    Choice,
    Item,
    Origin,
    Packed,
    Revision,
    Settings,
    Status,
)
from .store import Project

__all__ = [
    "DEFAULT_WEIGHTS",
    "PRESETS",
    "PROJECT_NAME",
    "PROJECT_SUFFIX",
    "Annotation",
    "Approval",
    "Choice",
    "Conflict",
    "Item",
    "LabelClass",
    "Origin",
    "Packed",
    "Preset",
    "Project",
    "ProjectError",
    "Revision",
    "Settings",
    "Status",
    "built_in_classes",
    "data_folder",
    "find_project",
    "matching_ids",
    "new_class",
    "place_project",
]
