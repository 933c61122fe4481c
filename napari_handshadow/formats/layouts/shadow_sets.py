"""SBU and ISTD: a 0/255 mask of each photo's shadow, with its penumbra."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from ...labels import LIT, PENUMBRA, SHADOW
from ..masks.levels import Value
from ..reading.source import Listing, Source
from ..writing import pictures
from ..writing.writer import Encoded, Entries, Example, SharedFiles, Writer, mapped, mask_of_classes

_SBU_FOLDERS = {"train": "SBUTrain4KRecoveredSmall", "val": "SBU-Val", "test": "SBU-Test"}
_ESTIMATES = (
    b"The shadow-free images in the _C folders were computed from the photos and their labels.\n"
    b"They are estimates, not photographs, and so are not ground truth for shadow removal.\n"
)


class ShadowSet(Writer):
    def read_back(self, labels: np.ndarray) -> np.ndarray:
        return mapped(labels, {SHADOW: SHADOW, PENUMBRA: SHADOW}, others=LIT)

    def legend(self) -> dict[Value, int]:
        return {0: LIT, 255: SHADOW}

    def _mask(self, example: Example) -> bytes:
        return pictures.png(mask_of_classes(example.labels, SHADOW, PENUMBRA))


class Sbu(ShadowSet):
    def encode(self, example: Example) -> Encoded:
        return Encoded(
            {
                "{split}/ShadowImages/{name}.jpg": pictures.photo_as_jpeg(example),
                "{split}/ShadowMasks/{name}.png": self._mask(example),
            }
        )

    def places(self, entries: Entries) -> Iterator[dict[str, str]]:
        return (p | {"split": _SBU_FOLDERS[p["split"]]} for p in super().places(entries))


class Istd(ShadowSet):
    def encode(self, example: Example) -> Encoded:
        files = {
            "{split}/{split}_A/{name}.png": pictures.png(example.image),
            "{split}/{split}_B/{name}.png": self._mask(example),
        }
        if example.shadow_free:
            files["{split}/{split}_C/{name}.png"] = example.shadow_free
        return Encoded(files, bool(example.shadow_free))

    def shared_files(self, entries: Entries, splits: Sequence[str]) -> SharedFiles:
        if next(entries(None)).record:
            yield "ESTIMATES.txt", [_ESTIMATES]


def read_sbu(listing: Listing) -> Source:
    files = listing.masks_in(lambda folder: folder == "shadowmasks")
    return Source(listing.mask_files(files), foreground=SHADOW)


def read_istd(listing: Listing) -> Source:
    files = listing.masks_in(lambda folder: bool(re.fullmatch("(train|val|test)_b", folder)))
    return Source(listing.mask_files(files), foreground=SHADOW)
