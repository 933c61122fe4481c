"""Encoding frames as an MP4 that keeps their times."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path

import numpy as np

from .destination import Destination

_TICKS_PER_SECOND = 90_000
_H264 = {"crf": "16", "preset": "veryfast"}
_PIECE_BYTES = 1 << 20


def write_video(
    destination: Destination, name: str, frames: Iterable[tuple[float, np.ndarray]], note: str = ""
) -> int:
    """From 8-bit RGB frames, each with its time in seconds. Gives how many; 0 writes nothing."""
    path = destination.kept / "video"
    try:
        if count := _encode(path, frames, note):
            destination.write(name, _pieces(path))
    finally:
        path.unlink(missing_ok=True)
    return count


def _encode(path: Path, frames: Iterable[tuple[float, np.ndarray]], note: str) -> int:
    import av

    count, tick, steps, last = 0, Fraction(1, _TICKS_PER_SECOND), _TICKS_PER_SECOND // 30, 0
    with av.open(str(path), "w", "mp4", options={"movflags": "faststart"}) as container:
        container.metadata["comment"] = note
        stream = container.add_stream("libx264", options=_H264)
        codec = stream.codec_context
        codec.time_base, codec.max_b_frames = tick, 0
        codec.colorspace = 6  # the matrix that the conversion uses, or players would guess

        def write(frame: av.VideoFrame | None) -> None:
            for packet in stream.encode(frame):
                packet.duration = steps  # only the last frame's counts
                container.mux(packet)

        for count, (time, pixels) in enumerate(frames, 1):
            moment = round(time * _TICKS_PER_SECOND)
            if count == 1:
                stream.height, stream.width = pixels.shape[:2]
                # The usual format halves the colours' resolution, and so needs even sides.
                stream.pix_fmt = "yuv444p" if (stream.height | stream.width) & 1 else "yuv420p"
            else:
                moment = max(moment, last + 1)
                steps = moment - last
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), format="rgb24")
            frame.pts, frame.time_base, last = moment, tick, moment
            write(frame)
        if count:
            write(None)
    return count


def _pieces(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(lambda: file.read(_PIECE_BYTES), b"")
