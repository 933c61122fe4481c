"""Pascal VOC: palette pictures of class numbers, with a list of names for each split."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from ...labels import IGNORE
from ...media import UnreadableImage
from ..masks.levels import BACKGROUND, VOID, Value, value_of
from ..masks.mask_file import voc_palette
from ..reading.source import Listing, Source, check_class_count, class_name
from ..reading.text_files import naming, read_lines
from ..writing import pictures
from ..writing.writer import Encoded, Entries, Example, SharedFiles, Writer
from .masks import split_lists


class Voc(Writer):
    def encode(self, example: Example) -> Encoded:
        palette = voc_palette()
        palette[self._void()] = palette[255]
        indices = self.numbered(example.labels, self._void())
        return Encoded(
            {
                "JPEGImages/{name}.jpg": pictures.photo_as_jpeg(example),
                "SegmentationClass/{name}.png": pictures.png(indices, palette=palette),
            }
        )

    def shared_files(self, entries: Entries, splits: Sequence[str]) -> SharedFiles:
        palette = voc_palette()
        lines = [(self.names[known.id], palette[n]) for n, known in enumerate(self.classes)]
        if any(str(IGNORE) in entry.pixels for entry in entries(None)):
            lines.append((VOID, palette[255]))
        yield "labelmap.txt", [_line(name, colour) for name, colour in lines]
        for task in ("Segmentation", "Main"):  # datumaro looks for VOC by the second
            yield from split_lists(entries, splits, f"ImageSets/{task}")

    def _void(self) -> int:
        return 255


def _line(name: str, colour: np.ndarray) -> bytes:
    return f"{name}:{','.join(map(str, colour))}::\n".encode()


def read(listing: Listing) -> Source:
    """Also CVAT's "Segmentation mask", and what labelme converts to VOC."""
    source = Source()
    files = listing.masks_in(lambda folder: folder == "segmentationclass")
    for _, in_folder in groupby(files, lambda file: file.rpartition("/")[0]):
        group = list(in_folder)
        names = _names(listing, group[0])
        source.names |= set(names.values())
        source.labelled += listing.mask_files(group, {0: BACKGROUND, 255: VOID} | names)
    return source


def _names(listing: Listing, file: str) -> dict[Value, str]:
    """By number and by colour."""
    names: dict[Value, str] = {}
    colours: dict[Value, str] = {}
    if path := listing.beside(file, "labelmap.txt", "class_names.txt"):
        with naming(path.name):
            lines = [line for line in map(str.strip, read_lines(path)) if line and line[0] != "#"]
            check_class_count(lines)
            has_colours = any(line.endswith("::") for line in lines)
            for number, line in enumerate(lines):
                if has_colours and ":" not in line:  # a title would shift every number
                    raise UnreadableImage(f"{line!r} is not name:R,G,B::")
                name, colour, *_ = *line.split(":"), ""
                names[number] = class_name(name)
                if colour:
                    colours[_colour(colour, line)] = names[number]
    return names | colours


def _colour(text: str, line: str) -> Value:
    try:
        return value_of(list(bytes(map(int, text.split(",")))))
    except ValueError as error:
        raise UnreadableImage(f"{line!r} is not name:R,G,B::") from error
