"""Which frames a video holds, found by going over its packets: headers and seeking both lie."""

import hashlib
import json
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import platformdirs

from ..limits import MAX_FRAME_PIXELS, MAX_FRAMES
from .errors import UnreadableImage

TOO_LONG = f"The clip has more than {MAX_FRAMES:,} frames. Cut it into shorter ones."
_UNDECODABLE = (
    "None of its frames can be decoded. They are damaged, or have more than"
    f" {MAX_FRAME_PIXELS // 10**6} megapixels."
)
# A playlist that is named like a video must not have other files, or the network, read.
_ONLY_VIDEOS = {"protocol_whitelist": "file", "format_whitelist": "mov,matroska,avi,mpegts"}
# Opening a file decodes its first frames, and a stream may change its size at any frame.
_NO_LARGER = {"max_pixels": str(MAX_FRAME_PIXELS * 11 // 10)}  # FFmpeg counts its padding
_SAMPLES, _SAMPLE_BYTES = 32, 1 << 15
_SMALLEST_FRAME_BYTES = 8
#: The first packets give a video's pace, which whole milliseconds make a little inexact.
_PACKETS_SAMPLED, _PACE_MARGIN = 120, 1.002
#: Changed whenever the same file would get another index.
_VERSION = 1


@dataclass(frozen=True)
class VideoIndex:
    #: A hash of the file's size, of samples of it and of its packets' sizes.
    digest: str
    #: Rows and columns, upright.
    shape: list[int]
    #: Counter-clockwise quarter turns that make a frame upright.
    turns: int
    #: What each frame is known by, in the order shown: its presentation time or, where those are
    #: of no use (``by_position``), its packet's place in the file.
    stamps: list[int]
    by_position: bool
    #: In seconds from the first frame.
    times: list[float]
    #: The frames that decoding can start from, and the time to seek to for each.
    entries: list[int]
    seeks: list[int]
    is_cut_short: bool


class _Packet(NamedTuple):
    pts: Any
    dts: Any
    position: int
    size: int
    is_entry: bool
    is_shown: bool


def open_container(path: Path) -> tuple[Any, Any]:
    """PyAV's container, and its video stream."""
    import av

    if not path.stat().st_size:
        raise UnreadableImage("The file is empty.")
    try:
        container = av.open(
            str(path.absolute()),
            options=_NO_LARGER,
            container_options=_ONLY_VIDEOS,
            metadata_errors="ignore",
        )
    except (ValueError, EOFError, av.error.FFmpegError) as error:
        if isinstance(error, PermissionError):
            raise
        raise UnreadableImage(
            "The file is not an MP4, MOV, MKV or AVI video, or was cut short before its index."
        ) from error
    stream = container.streams.best("video")
    if stream is None or stream.codec_context is None:
        container.close()
        raise UnreadableImage("The file holds no video that can be decoded.")
    stream.codec_context.options |= _NO_LARGER
    return container, stream


def check_frame_size(height: int, width: int) -> None:
    if height * width > MAX_FRAME_PIXELS:
        raise UnreadableImage(f"Its frames have more than {MAX_FRAME_PIXELS // 10**6} megapixels.")


def decoded(packet: Any, by_position: bool) -> list[Any]:
    """The frames that a packet releases, each with its stamp as ``pts``. None if it is damaged."""
    import av

    if by_position and packet.size:
        packet.pts = packet.pos
    try:
        return list(packet.decode())
    except av.error.FFmpegError:
        return []


def index_of(path: Path) -> VideoIndex:
    """Kept in the user's cache, so that a large file is gone over only once."""
    stat = path.stat()
    facts = _VERSION, str(path.resolve()), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns
    home = os.environ.get("HANDSHADOW_DATA") or platformdirs.user_cache_dir("napari-handshadow")
    kept = Path(home, "video-indexes", hashlib.sha256(ascii(facts).encode()).hexdigest()[:24])
    with suppress(OSError, TypeError, ValueError):
        return VideoIndex(**json.loads(kept.read_bytes()))
    index = _build(path)
    with suppress(OSError):
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_text(json.dumps(vars(index)))
    return index


def _build(path: Path) -> VideoIndex:
    container, stream = open_container(path)
    with container:
        check_frame_size(stream.height, stream.width)
        if MAX_FRAMES < stream.frames < path.stat().st_size / _SMALLEST_FRAME_BYTES:
            raise UnreadableImage(TOO_LONG)
        packets, first, is_broken, is_early = _survey(container, stream)
        is_cut_short = is_broken or is_early
        if first is None:
            raise UnreadableImage(_UNDECODABLE)
        check_frame_size(first.height, first.width)
        shown = [packet for packet in packets if packet.is_shown]
        moments = {packet.pts for packet in shown}
        # AVI stores no presentation times, so with B-frames only the decoder knows the order.
        is_reordered = container.format.name == "avi" and stream.codec_context.has_b_frames
        by_position = bool(is_reordered or None in moments or len(moments) < len(shown))
        tick, rate = stream.time_base, stream.guessed_rate or 30
    if by_position:
        stamps = _in_decoded_order(path, {packet.position for packet in shown})
        if is_broken:  # the B-frames that are stored after the last frame may be incomplete
            stamps = [stamp for stamp in stamps if stamp < stamps[-1]]
        ticks = [packet.dts for packet in shown[: len(stamps)]]
        if None in ticks or len(set(ticks)) < len(stamps):
            ticks, tick = list(range(len(stamps))), 1 / rate
    else:
        # A clip that was cut out of another may begin with frames that lean on missing ones.
        stamps = ticks = sorted(moment for moment in moments if moment >= first.pts)
        if is_cut_short:
            stamps = ticks = _up_to_a_gap(stamps, packets[-1].dts)
    if not stamps:
        raise UnreadableImage(_UNDECODABLE)
    places = {stamp: place for place, stamp in enumerate(stamps)}
    entries = sorted(
        (places[stamp], packet.dts if by_position and packet.dts is not None else packet.pts or 0)
        for packet in packets
        if packet.is_entry and (stamp := packet.position if by_position else packet.pts) in places
    )
    turns = round(first.rotation / 90) % 4
    return VideoIndex(
        _digest(path, packets),
        [first.width, first.height] if turns % 2 else [first.height, first.width],
        turns,
        stamps,
        by_position,
        [round((moment - ticks[0]) * float(tick), 6) for moment in ticks],
        [place for place, _ in entries],
        [moment for _, moment in entries],
        is_cut_short,
    )


def _survey(container: Any, stream: Any) -> tuple[list[_Packet], Any, bool, bool]:
    """The whole packets, the first frame, and whether it ends within a packet, or too early."""
    import av

    packets: list[_Packet] = []
    first, is_broken, ends = None, False, dict.fromkeys(range(len(container.streams)), 0)
    try:
        for packet in container.demux():
            if (number := packet.stream_index) in ends and (moment := packet.pts or packet.dts):
                ends[number] = max(ends[number], moment + (packet.duration or 0))
            if packet.stream.index != stream.index:
                continue
            if packet.size:
                is_broken = packet.is_corrupt
                place = packet.pts, packet.dts, packet.pos, packet.size
                packets.append(_Packet(*place, packet.is_keyframe, not packet.is_discard))
            if first is None:
                first = next(iter(decoded(packet, by_position=False)), None)
            if len(packets) > MAX_FRAMES or (
                len(packets) == _PACKETS_SAMPLED and _heads_past_limit(container, stream, packets)
            ):
                raise UnreadableImage(TOO_LONG)
    except av.error.FFmpegError:
        return packets, first, True, False
    if is_broken:
        return packets[:-1], first, True, False
    frame = 1 / float(stream.average_rate or 30)
    reached = max(ends[each.index] * float(each.time_base or 0) for each in container.streams)
    promised = (container.duration or 0) / av.time_base
    if container.format.name == "avi":  # whose duration FFmpeg scales to what is there
        promised = stream.frames * float(stream.time_base)
    return packets, first, False, reached + 2.5 * frame < promised


def _heads_past_limit(container: Any, stream: Any, packets: list[_Packet]) -> bool:
    """For a header without a count, as MKV's: at the pace of its first frames, is it too long?"""
    import av

    moments = sorted(packet.pts for packet in packets if packet.pts is not None)
    moments = moments[: len(packets) // 2]  # the later ones have gaps, for B-frames yet to come
    if stream.frames or len(set(moments)) < 2 or not container.duration:
        return False
    step = (moments[-1] - moments[0]) / (len(moments) - 1) * stream.time_base
    by_time = container.duration / av.time_base / step
    # A header may promise hours that a file which was cut short does not have room for.
    by_size = container.size / sum(packet.size for packet in packets) * len(packets)
    return bool(by_time > _PACE_MARGIN * MAX_FRAMES and by_size > MAX_FRAMES / 2)


def _in_decoded_order(path: Path, positions: set[int]) -> list[int]:
    container, stream = open_container(path)
    stream.thread_type = "AUTO"
    stream.codec_context.options |= {"skip_loop_filter": "all"}  # the pixels are not looked at
    with container:
        frames = (f for packet in container.demux(stream) for f in decoded(packet, True))
        return list(dict.fromkeys(frame.pts for frame in frames if frame.pts in positions))


def _up_to_a_gap(stamps: list[int], last_decoded: int | None) -> list[int]:
    """B-frames are stored after the frames that follow them, so a cut can leave gaps."""
    for place in range(2, len(stamps)):
        if last_decoded is not None and stamps[place] > last_decoded:
            step, usual = stamps[place] - stamps[place - 1], stamps[place - 1] - stamps[place - 2]
            if step > 1.5 * usual:
                return stamps[:place]
    return stamps


def _digest(path: Path, packets: list[_Packet]) -> str:
    size = path.stat().st_size
    digest = hashlib.sha256(ascii((size, [packet.size for packet in packets])).encode())
    with path.open("rb") as file:
        for start in range(0, size, max(_SAMPLE_BYTES, size // _SAMPLES)):
            file.seek(start)
            digest.update(file.read(_SAMPLE_BYTES))
    return digest.hexdigest()
