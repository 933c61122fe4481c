"""The project file: one SQLite database with the classes, the images and every edit."""

from .classes import PRESETS, LabelClass, Preset, built_in_classes, matching_ids, new_class
from .database import Conflict, DamagedLabels, ProjectError
from .findings import Concern, Finding
from .location import PROJECT_NAME, PROJECT_SUFFIX, data_folder, find_project, place_project
from .poses import Pose, Poses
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
    new_uuid,
)
from .store import Project
from .tags import Tag
from .versions import TOGETHER, Version

__all__ = [
    "DEFAULT_WEIGHTS",
    "PRESETS",
    "PROJECT_NAME",
    "PROJECT_SUFFIX",
    "TOGETHER",
    "Annotation",
    "Approval",
    "Choice",
    "Concern",
    "Conflict",
    "DamagedLabels",
    "Finding",
    "Item",
    "LabelClass",
    "Origin",
    "Packed",
    "Pose",
    "Poses",
    "Preset",
    "Project",
    "ProjectError",
    "Revision",
    "Settings",
    "Status",
    "Tag",
    "Version",
    "built_in_classes",
    "data_folder",
    "find_project",
    "matching_ids",
    "new_class",
    "new_uuid",
    "place_project",
]
