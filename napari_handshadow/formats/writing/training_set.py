"""An export in the making: images are put down in any order, and arranged once all are there.

Each image's files wait with a receipt, so an interrupted export goes on where it stopped, and
memory holds none of them.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np

from ...labels import IGNORE, LIT, folding_table
from ..splits.dealing import likeness
from . import pictures
from .contact_sheet import CONTACT_SHEET, contact_sheet, tile
from .destination import Destination
from .shelf import Shelf
from .tables import csv_file
from .writer import SPLITS, Entries, Entry, Example, Writer

EXACT_FOLDER = "exact-labels"
FRAMES_TABLE = "frames.csv"
_TILE = "tile"


@dataclass
class Rendered:
    entry: Entry
    #: By their paths with ``{name}`` and ``{split}``.
    files: dict[str, bytes]
    likeness: bytes


def rendered(
    writer: Writer, example: Example, preview: np.ndarray, is_pictured: bool, **facts: Any
) -> Rendered:
    """``preview`` is the photo in 8 bits. ``facts`` are the fields of `Entry` about its past."""
    exact, labels = example.labels, folded(example.labels, writer)
    encoded = writer.encode(replace(example, labels=labels))
    kept = writer.read_back(labels)
    if not np.array_equal(kept, exact):
        encoded.files[f"{EXACT_FOLDER}/{{name}}.png"] = pictures.png(exact)
    if is_pictured:
        encoded.files[_TILE] = tile(replace(example, image=preview, labels=labels), writer.classes)
    counts = {id: int(np.count_nonzero(labels == id)) for id in writer.names}
    entry = Entry(
        example.name,
        height=labels.shape[0],
        width=labels.shape[1],
        classes=list(example.classes),
        pixels={str(id): count for id, count in counts.items() if count},
        overlap=_overlap(labels, kept) if writer.has_polygons else None,
        record=encoded.record,
        **facts,
    )
    return Rendered(entry, encoded.files, likeness(preview))


def folded(labels: np.ndarray, writer: Writer) -> np.ndarray:
    return cv2.LUT(labels, np.frombuffer(folding_table(writer.names), np.uint8))


def _overlap(labels: np.ndarray, kept: np.ndarray) -> float:
    either = (labels > LIT) | (kept > LIT)
    lost = int(np.count_nonzero(either & (labels != kept)))
    return round(1 - lost / max(int(either.sum()), 1), 6)


class TrainingSet:
    def __init__(self, destination: Destination, writer: Writer) -> None:
        self._destination, self._writer, self._shelf = destination, writer, Shelf(destination)

    def put(self, key: str, image: Rendered) -> None:
        """``key`` is a file name that changes with anything that ``image`` depends on."""
        self._shelf.put(key, image.files, [vars(image.entry), image.likeness.hex()])

    def has(self, key: str) -> bool:
        return self._shelf.has(key)

    def receipt(self, key: str) -> tuple[Entry, bytes]:
        """The entry, with its paths not yet filled in, and the image's `likeness`."""
        files, (fields, thumbnail) = self._shelf.receipt(key)
        return Entry(**fields | {"files": files}), bytes.fromhex(thumbnail)

    def finish(
        self, splits: Mapping[str, str], about: dict[str, Any], tick: Callable[[], None]
    ) -> dict[str, Any]:
        """Arrange the images, given by key with their splits. Gives the statistics."""

        def loose(wanted: str | None) -> Iterator[Entry]:
            keys = (key for key, split in splits.items() if wanted in (None, split))
            return (replace(self.receipt(key)[0], split=splits[key]) for key in keys)

        def placed(wanted: str | None) -> Iterator[Entry]:
            for (key, split), place in zip(splits.items(), places(), strict=True):
                if wanted in (None, split):
                    tick()
                    entry = self.receipt(key)[0]
                    files = {p.format_map(place): c for p, c in entry.files.items() if p != _TILE}
                    yield replace(entry, split=split, files=files)

        def places() -> Iterator[dict[str, str]]:
            return self._writer.places(loose)

        used = [split for split in SPLITS if split in splits.values()]
        for path, pieces in self._writer.shared_files(placed, used):
            self._destination.write(path, pieces)
        if rows := [(e.image, e.clip, e.frame, e.time, e.split) for e in placed(None) if e.clip]:
            header = "image", "clip", "frame", "seconds", "split"
            self._destination.write(FRAMES_TABLE, csv_file(header, rows))
        statistics = _statistics(loose, self._writer)
        tiles = []
        for key, entry, place in zip(splits, loose(None), places(), strict=True):
            for number, path in enumerate(entry.files):
                part = self._shelf.part(key, number)
                if path == _TILE:
                    tiles.append((f"{entry.split}: ", entry.name, part.read_bytes()))
                else:
                    self._destination.move_in(path.format_map(place), part)
        if tiles:
            self._destination.write(CONTACT_SHEET, contact_sheet(tiles))
        images = (
            {
                name: value
                for name, value in vars(entry).items()
                if name != "record" and value is not None
            }
            for entry in placed(None)
        )
        head = about | {"ignore": IGNORE, "statistics": statistics}
        self._destination.finish(head | {"images": images})
        return statistics


def _statistics(entries: Entries, writer: Writer) -> dict[str, Any]:
    images, showing, pixels = Counter[str](), Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    overlaps = []
    for entry in entries(None):
        overlaps += [] if entry.overlap is None else [entry.overlap]
        for part in ("all", entry.split):
            images[part] += 1
            showing.update((part, id) for id in entry.pixels)
            pixels.update({(part, id): count for id, count in entry.pixels.items()})

    def classes(part: str) -> dict[str, Any]:
        total = max(1, sum(pixels[part, str(id)] for id in writer.names))
        return {
            name: {
                "images": showing[part, str(id)],
                "pixels": pixels[part, str(id)],
                "share": round(pixels[part, str(id)] / total, 6),
            }
            for id, name in writer.names.items()
        }

    found: dict[str, Any] = {
        part: {"images": images[part], "classes": classes(part)} for part in ("all", *SPLITS)
    }
    if overlaps:
        found["overlap"] = {"mean": round(float(np.mean(overlaps)), 6), "least": min(overlaps)}
    return found
