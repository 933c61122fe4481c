"""CDnet: numbered frames, with grey levels for still, shadow, unknown and moving pixels."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

import cv2
import numpy as np

from ...labels import HAND, IGNORE, LIT, PENUMBRA, SHADOW
from ...media import UnreadableImage
from ..masks.levels import BACKGROUND, VOID, Value
from ..reading.source import Listing, Source
from ..reading.text_files import naming, read_text
from ..writing import pictures
from ..writing.file_names import unique_names
from ..writing.writer import Encoded, Entries, Entry, Example, SharedFiles, Writer, mapped

_MOVING = "moving"
_NUMBERED = re.compile(r"\bgt(\d+)\.\w+$", re.I)
_NAMES: dict[Value, str] = {0: BACKGROUND, 50: "shadow", 85: VOID, 170: VOID, 255: _MOVING}


class Cdnet(Writer):
    """A clip is a video, and so are the images of one folder and one size."""

    def encode(self, example: Example) -> Encoded:
        greys = mapped(example.labels, {LIT: 0, SHADOW: 50, PENUMBRA: 50, IGNORE: 170}, others=255)
        return Encoded(
            {
                "{video}input/in{frame}.jpg": pictures.photo_as_jpeg(example),
                "{video}groundtruth/gt{frame}.png": pictures.png(greys),
            }
        )

    def places(self, entries: Entries) -> Iterator[dict[str, str]]:
        folders, frames = _folders(entries), Counter[str]()
        for entry in entries(None):
            frames[video := folders[_video(entry)]] += 1
            yield {"name": entry.name, "video": video, "frame": f"{frames[video]:06d}"}

    def shared_files(self, entries: Entries, splits: Sequence[str]) -> SharedFiles:
        frames = Counter(map(_video, entries(None)))
        for video, folder in _folders(entries).items():
            everywhere = np.full(video[1:], 255, np.uint8)
            yield f"{folder}ROI.bmp", [cv2.imencode(".bmp", everywhere)[1].tobytes()]
            yield f"{folder}temporalROI.txt", [f"1 {frames[video]}".encode()]

    def read_back(self, labels: np.ndarray) -> np.ndarray:
        kept = {LIT: LIT, SHADOW: SHADOW, PENUMBRA: SHADOW, IGNORE: IGNORE}
        return mapped(labels, kept, others=self._moving())

    def legend(self) -> dict[Value, int]:
        return {BACKGROUND: LIT, "shadow": SHADOW, VOID: IGNORE, _MOVING: self._moving()}

    def _moving(self) -> int:
        return next((id for id in self.objects if id >= HAND), HAND)


def _video(entry: Entry) -> tuple[str, int, int]:
    return entry.clip or posixpath.dirname(entry.source), entry.height, entry.width


def _folders(entries: Entries) -> dict[tuple[str, int, int], str]:
    videos = list(dict.fromkeys(map(_video, entries(None))))
    if len(videos) == 1:
        return {videos[0]: ""}
    sizes = Counter(folder for folder, _, _ in videos)
    wanted = [
        (folder.removesuffix("/input").replace("/", "__") or "video")
        + f"_{width}x{height}" * (sizes[folder] > 1)
        for folder, height, width in videos
    ]
    return {video: f"{name}/" for video, name in zip(videos, unique_names(wanted), strict=True)}


def read(listing: Listing) -> Source:
    """Frames outside ``temporalROI.txt`` were never labelled."""
    source = Source()
    files = listing.masks_in(lambda folder: folder == "groundtruth")
    numbered = [(f, int(found[1])) for f in files if (found := _NUMBERED.search(f))]
    for _, in_folder in groupby(numbered, lambda pair: posixpath.dirname(pair[0])):
        frames = dict(in_folder)
        if path := listing.beside(next(iter(frames)), "temporalroi.txt"):
            with naming(path.name):
                span = [int(number) for number in re.findall(r"\d+", read_text(path))]
                if len(span) != 2:
                    raise UnreadableImage("It does not hold a first and a last frame.")
            frames = {file: n for file, n in frames.items() if span[0] <= n <= span[1]}
        source.labelled += listing.mask_files(frames, _NAMES)
        source.names = {"shadow", _MOVING}
    return source
