"""The ``png`` and ``tiff`` formats: the image, its class ids, and 0/255 masks."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..labels import HAND, IGNORE, PENUMBRA, SHADOW
from ..project import LabelClass
from . import pictures
from .levels import Value
from .names import unique_names
from .writing import Encoded, Entries, Example, SharedFiles, Writer, mask_of_classes, name_list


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
        files = {}
        for folder, pixels in self._pictures(example):
            suffix, data = self._file(pixels)
            files[f"{folder}/{{name}}{suffix}"] = data
        return Encoded(files)

    def shared_files(self, entries: Entries, splits: Sequence[str]) -> SharedFiles:
        return split_lists(entries, splits)

    def legend(self) -> dict[Value, int]:
        return {id: id for id in self.names}

    def _file(self, pixels: np.ndarray) -> tuple[str, bytes]:
        if pixels.dtype not in (np.uint8, np.uint16):  # PNG could not hold them unchanged
            return ".tif", pictures.tiff(pixels)
        return ".png", pictures.png(pixels)

    def _pictures(self, example: Example) -> Iterator[tuple[str, np.ndarray]]:
        labels = example.labels
        yield "images", example.image
        yield "labels", labels
        for id in example.classes:
            yield f"masks/{self._folders[id]}", mask_of_classes(labels, id)
        if HAND in example.classes:
            yield "corrected/hand", mask_of_classes(labels, HAND)
        if SHADOW in example.classes:
            yield "corrected/shadow", mask_of_classes(labels, SHADOW, PENUMBRA)
        if not labels.all():
            yield "ignore", mask_of_classes(labels, IGNORE)


class Tiff(Png):
    def _file(self, pixels: np.ndarray) -> tuple[str, bytes]:
        return ".tif", pictures.tiff(pixels)


def split_lists(entries: Entries, splits: Sequence[str], folder: str = "splits") -> SharedFiles:
    return ((f"{folder}/{split}.txt", name_list(entries(split))) for split in splits)
