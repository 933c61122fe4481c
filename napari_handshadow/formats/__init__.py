"""Dataset formats. Each writer turns one labelled image into files, by their relative paths."""

from .destination import MANIFEST_NAME, Destination, ExportError, accepts_export
from .example import Example, Writer, unique_names
from .legend import Legend, read_labels
from .masks import png_files, tiff_files
from .matching import Matches, find_files, match_names

WRITERS: dict[str, Writer] = {"png": png_files, "tiff": tiff_files}

__all__ = [
    "MANIFEST_NAME",
    "WRITERS",
    "Destination",
    "Example",
    "ExportError",
    "Legend",
    "Matches",
    "Writer",
    "accepts_export",
    "find_files",
    "match_names",
    "read_labels",
    "unique_names",
]
