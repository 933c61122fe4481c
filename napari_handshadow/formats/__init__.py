"""Dataset formats: a module for each, with its writer and its reader."""

from .destination import MANIFEST_NAME, Destination, ExportError, accepts_export
from .legend import Legend, read_labels
from .matching import Matches, find_files, match_names
from .names import unique_names
from .reading import LabelsError
from .writers import KEYPOINT_WRITERS, WRITERS
from .writing import Example, Writer

__all__ = [
    "KEYPOINT_WRITERS",
    "MANIFEST_NAME",
    "WRITERS",
    "Destination",
    "Example",
    "ExportError",
    "LabelsError",
    "Legend",
    "Matches",
    "Writer",
    "accepts_export",
    "find_files",
    "match_names",
    "read_labels",
    "unique_names",
]
