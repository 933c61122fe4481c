"""A video, or a folder of frames, as a sequence of pictures that are decoded when asked for."""

import hashlib
import operator
import threading
from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from ..limits import MAX_FRAMES, MAX_PICTURE_BYTES
from . import images
from .errors import UnreadableImage, check_bytes, explained
from .folders import is_video
from .images import Header, Photo
from .video_decoder import Decoder
from .video_index import TOO_LONG, check_frame_size, index_of

#: What a folder of frames plays at, as it has no times of its own.
USUAL_RATE = 30
_SIZES_CHECKED = 16
_this_thread = threading.local()


class Frames(Sequence[np.ndarray]):
    """Any thread may read them. A frame that cannot be read raises `UnreadableImage`."""

    #: Each frame's time in seconds from the first, if the source tells.
    times: Sequence[float] | None = None

    @property
    @abstractmethod
    def shape(self) -> tuple[int, int]: ...

    @abstractmethod
    def digest(self, index: int) -> str:
        """It differs from frame to frame, and changes when the file does."""

    @abstractmethod
    def _read(self, index: int) -> Photo: ...

    def photo(self, index: int) -> Photo:
        photo = self._read(index)
        self._check(photo.pixels.shape[:2])
        return photo

    def time(self, index: int) -> float:
        """When the frame is shown in playing."""
        return self.times[index] if self.times else index / USUAL_RATE

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        return self.photo(range(len(self))[operator.index(index)]).pixels

    def _check(self, shape: tuple[int, ...], which: str = "This frame") -> None:
        if shape != self.shape:
            raise UnreadableImage(
                f"{which} is {shape[1]} × {shape[0]}, but the clip's first is"
                f" {self.shape[1]} × {self.shape[0]}. A clip's frames have one size."
            )


class Video(Frames):
    def __init__(self, path: Path) -> None:
        self.path = path
        with explained():
            self._index = index_of(path)
        self.times, self.is_cut_short = self._index.times, self._index.is_cut_short

    def __len__(self) -> int:
        return len(self._index.stamps)

    @property
    def shape(self) -> tuple[int, int]:
        return self._index.shape[0], self._index.shape[1]

    def digest(self, index: int) -> str:
        return hashlib.sha256(f"{self._index.digest}#{index}".encode()).hexdigest()

    def _read(self, index: int) -> Photo:
        if index >= len(self):
            raise UnreadableImage(f"The video now ends before frame {index}.")
        with explained():
            return Photo(self._decoded(index).copy(), self.digest(index))

    @lru_cache(maxsize=4)  # noqa: B019 (what one thread has just shown, another suggests for)
    def _decoded(self, index: int) -> np.ndarray:
        decoder = getattr(_this_thread, "decoder", None)
        if decoder is None or decoder.index is not self._index:
            decoder = _this_thread.decoder = Decoder(self.path, self._index)
        return decoder.read(index)


class FrameFolder(Frames):
    def __init__(self, paths: Sequence[Path]) -> None:
        if len(paths) > MAX_FRAMES:
            raise UnreadableImage(TOO_LONG)
        self.paths = paths

    def __len__(self) -> int:
        return len(self.paths)

    @cached_property
    def shape(self) -> tuple[int, int]:
        for path in self.paths:
            try:
                shape = images.read_header(path).shape
            except UnreadableImage:
                continue
            check_frame_size(*shape)
            return shape
        raise UnreadableImage("None of its frames can be read.")

    def check_sizes(self) -> None:
        """Of a few frames, so that a folder of photos is refused at once."""
        for path in self.paths[:: max(1, len(self) // _SIZES_CHECKED)]:
            try:
                shape = images.read_header(path).shape
            except UnreadableImage:  # it is named when its turn comes
                continue
            self._check(shape, path.name)

    def digest(self, index: int) -> str:
        return digest_of(self.paths[index])

    def _read(self, index: int) -> Photo:
        return images.read_photo(self.paths[index])


def open_video(path: Path | str) -> Video:
    """The same object for as long as the file stays the same, so reading in order stays quick."""
    path = Path(path)
    with explained():
        stat = path.stat()
    return _opened(path, stat.st_size, stat.st_mtime_ns)


@lru_cache(maxsize=64)
def _opened(path: Path, *stamp: int) -> Video:
    return Video(path)


def read_photo(path: Path, frame: int = 0) -> Photo:
    """An image, or that frame of a video."""
    return open_video(path).photo(frame) if is_video(path.name) else images.read_photo(path)


def read_header(path: Path, frame: int = 0) -> Header:
    if not is_video(path.name):
        return images.read_header(path)
    video = open_video(path)
    return Header(video.shape, 1, video.digest(frame))


def digest_of(path: Path, frame: int = 0) -> str:
    """The `Photo.digest`, without decoding."""
    if is_video(path.name):
        return open_video(path).digest(frame)
    with explained(), path.open("rb") as file:
        check_bytes(path.stat().st_size, MAX_PICTURE_BYTES)
        return hashlib.file_digest(file, "sha256").hexdigest()
