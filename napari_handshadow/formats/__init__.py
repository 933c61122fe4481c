"""Dataset formats. Each writer turns one labelled image into files, by their relative paths."""

from .destination import MANIFEST_NAME, Destination, ExportError, accepts_export
from .example import Example, Writer, unique_names
from .masks import png_files, tiff_files

WRITERS: dict[str, Writer] = {"png": png_files, "tiff": tiff_files}

__all__ = [
    "MANIFEST_NAME",
    "WRITERS",
    "Destination",
    "Example",
    "ExportError",
    "Writer",
    "accepts_export",
    "unique_names",
]
