"""Dataset formats. `layouts` has a module for each, and the other folders what they share."""

from .masks.legend import Legend, read_labels
from .matching.names import Matches, find_files, match_names
from .reading.source import LabelsError
from .writers import KEYPOINT_WRITERS, WRITERS
from .writing.destination import MANIFEST_NAME, Destination, ExportError, accepts_export
from .writing.file_names import unique_names
from .writing.writer import Example, Writer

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
