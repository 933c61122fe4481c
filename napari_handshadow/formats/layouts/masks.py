"""The ``png`` and ``tiff`` formats: the image, its class ids, and 0/255 masks."""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from ...labels import HAND, IGNORE, PENUMBRA, SHADOW
from ...project import LabelClass
from ..masks.levels import Value
from ..writing import pictures
from ..writing.file_names import unique_names
from ..writing.writer import (
    Encoded,
    Entries,
    Example,
    SharedFiles,
    Writer,
    mask_of_classes,
    name_list,
)


class Png(Writer):
    is_archive = True

    def __init__(self, classes: Sequence[LabelClass]) -> None:
        super().__init__(classes)
        folders = unique_names([known.name.lower() for known in classes])
        self._folders = {
            known.id: folder.replace("{", "{{").replace("}", "}}")
            for known, folder in zip(classes, folders, strict=True)
        }

    def encode(self, example: Example) -> Encoded:
        labels = example.labels
        present = {id for id in (IGNORE, *example.classes) if (labels == id).any()}

        @cache  # several folders often hold the same mask
        def mask(ids: frozenset[int]) -> tuple[str, bytes]:
            return self._file(mask_of_classes(labels, *ids))

        files = {"images": self._file(example.image), "labels": self._file(labels)}
        for folder, ids in self._masks(example.classes, IGNORE in present):
            files[folder] = mask(frozenset(present.intersection(ids)))
        return Encoded({f"{at}/{{name}}{suffix}": data for at, (suffix, data) in files.items()})

    def shared_files(self, entries: Entries, splits: Sequence[str]) -> SharedFiles:
        return split_lists(entries, splits)

    def legend(self) -> dict[Value, int]:
        return {id: id for id in self.names}

    def _file(self, pixels: np.ndarray) -> tuple[str, bytes]:
        if pixels.dtype not in (np.uint8, np.uint16):  # PNG could not hold them unchanged
            return ".tif", pictures.tiff(pixels)
        return ".png", pictures.png(pixels)

    def _masks(self, classes: Sequence[int], has_void: bool) -> Iterator[tuple[str, list[int]]]:
        yield from ((f"masks/{self._folders[id]}", [id]) for id in classes)
        if HAND in classes:
            yield "corrected/hand", [HAND]
        if SHADOW in classes:
            yield "corrected/shadow", [SHADOW, PENUMBRA]
        if has_void:
            yield "ignore", [IGNORE]


class Tiff(Png):
    def _file(self, pixels: np.ndarray) -> tuple[str, bytes]:
        return ".tif", pictures.tiff(pixels)


def split_lists(entries: Entries, splits: Sequence[str], folder: str = "splits") -> SharedFiles:
    return ((f"{folder}/{split}.txt", name_list(entries(split))) for split in splits)
