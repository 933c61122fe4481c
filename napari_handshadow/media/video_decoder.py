"""Decoding exactly frame n of a video, from wherever the last one was."""

from bisect import bisect_right
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from .errors import UnreadableImage
from .video_index import VideoIndex, decoded, open_container

#: How many pixels of recent frames are kept: more on the way to a frame that is stepped back to.
_PIXELS_KEPT, _PIXELS_KEPT_GOING_BACK, _FEWEST_KEPT = 2_000_000, 24_000_000, 3
#: Decoding on is quicker than seeking, up to this many frames.
_NEAR = 12
_ENTRIES_TRIED = 3


class Decoder:
    """For one thread."""

    def __init__(self, path: Path, index: VideoIndex) -> None:
        from av.video.reformatter import VideoReformatter

        self.index, self._path = index, path
        self._places = {stamp: place for place, stamp in enumerate(index.stamps)}
        self._reformatter = VideoReformatter()
        self._recent: dict[int, Any] = {}
        self._budget, self._asked, self._next = _PIXELS_KEPT, 0, 0
        self._restart()

    def read(self, wanted: int) -> np.ndarray:
        """Upright 8-bit RGB."""
        is_going_back = 0 < self._asked - wanted <= _NEAR
        self._budget = _PIXELS_KEPT_GOING_BACK if is_going_back else _PIXELS_KEPT
        self._asked = wanted
        if wanted not in self._recent:
            self._reach(wanted)
        if wanted not in self._recent:
            raise UnreadableImage(f"Frame {wanted} is damaged.")
        pixels = self._reformatter.reformat(self._recent[wanted], format="rgb24").to_ndarray()
        return np.ascontiguousarray(np.rot90(pixels, self.index.turns))

    def _reach(self, wanted: int) -> None:
        import av

        index = self.index
        entry = bisect_right(index.entries, wanted) - 1
        start = index.entries[entry] if entry >= 0 else 0
        if start - _NEAR <= self._next <= wanted:
            self._decode_to(wanted)
            return
        # Some containers land after the time that was asked for.
        for earlier in range(entry, max(entry - _ENTRIES_TRIED, 0), -1):
            try:
                self._container.seek(index.seeks[earlier], stream=self._stream)
            except av.error.FFmpegError:
                break
            self._frames = self._decoding(after_seek=True)
            if self._decode_to(wanted):
                return
        self._container.close()
        self._restart()
        self._decode_to(wanted)

    def _restart(self) -> None:
        self._container, self._stream = open_container(self._path)
        self._frames, self._next = self._decoding(after_seek=False), 0

    def _decoding(self, after_seek: bool) -> Iterator[tuple[int, Any]]:
        # Not a method's generator, which would keep the decoder and its file open in a cycle.
        packets = self._container.demux(self._stream)
        return _placed_frames(packets, self._places, self.index.by_position, after_seek)

    def _decode_to(self, wanted: int) -> bool:
        """False if decoding began after that frame. True does not say that it came out."""
        is_in_time = False
        most = max(_FEWEST_KEPT, self._budget // (self.index.shape[0] * self.index.shape[1]))
        for place, frame in self._frames:
            self._next = place + 1
            self._recent.pop(place, None)
            self._recent[place] = frame
            while len(self._recent) > most:
                del self._recent[next(iter(self._recent))]
            is_in_time |= place <= wanted
            if place >= wanted:
                return is_in_time
        self._next = len(self._places)
        return is_in_time


def _placed_frames(
    packets: Iterator[Any], places: dict[int, int], by_position: bool, after_seek: bool
) -> Iterator[tuple[int, Any]]:
    """After a seek, what comes before the first whole picture leans on frames that were skipped."""
    import av

    first_whole = None if after_seek else 0
    try:
        for packet in packets:
            if first_whole is None and packet.is_keyframe:
                first_whole = places.get(packet.pos if by_position else packet.pts, 0)
            if first_whole is not None:
                for frame in decoded(packet, by_position):
                    if (place := places.get(frame.pts, -1)) >= first_whole:
                        yield place, frame
    except av.error.FFmpegError:  # the file is cut short here
        return
