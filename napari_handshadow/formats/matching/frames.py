"""The names of a video's frames in files, and which frame a numbered mask is of."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable

from ...media import is_video

_NUMBER = re.compile(r"(.*?)[ ._#-]*(\d{1,9})(\D*)")
#: What may stand beside the number in a mask's name, apart from the video's.
_PLAIN = re.compile(
    r"([ ._-]|frames?|f|images?|imgs?|in|gt|masks?|labels?|bin|seg|pred|out)*", re.I
)
_AMBIGUOUS = (
    "Its frame could be counted from 0 or from 1. Say which (--first-frame),"
    " or name it {}, counting from 0."
)


def frame_in(name: str) -> tuple[str, int] | None:
    """The video's path and the frame, for an item's name such as ``walk.mp4#12``."""
    video, _, number = name.rpartition("#")
    return (video, int(number)) if number.isdecimal() and is_video(video) else None


def as_file(name: str) -> str:
    """``walk.mp4#12`` as ``walk_000012.mp4``. An image's name stays."""
    if not (frame := frame_in(name)):
        return name
    stem, _, extension = frame[0].rpartition(".")
    return f"{stem}_{frame[1]:06d}.{extension}"


def match_frames(
    images: Collection[str], masks: Iterable[str], first: int | None
) -> tuple[dict[str, str], dict[str, str]]:
    """Each numbered mask's frame, and why other masks of these videos have none.

    ``first`` is the number of a video's first frame in the masks' names, if the user has said.
    """
    counts: dict[str, int] = defaultdict(int)
    for video, number in filter(None, map(frame_in, images)):
        counts[video] = max(counts[video], number + 1)
    series: dict[tuple[str, str, str], dict[str, int]] = defaultdict(dict)
    videos_of = _video_finder(counts, alone=all(map(frame_in, images)))
    for mask in masks if counts else ():
        folder, name = posixpath.split(mask)
        found = _NUMBER.fullmatch(name.rpartition(".")[0] or name)
        if found and len(videos := videos_of(folder, found[1])) == 1:
            series[videos[0], folder, found[1]][mask] = int(found[2])
    frames, left_out = {}, {}
    for (video, _, prefix), numbers in series.items():
        start = _first(video, prefix, numbers, counts[video]) if first is None else first
        for mask, number in numbers.items():
            if start is None:
                example = posixpath.basename(as_file(f"{video}#{number}")).rpartition(".")[0]
                left_out[mask] = _AMBIGUOUS.format(f"{example}.png")
            elif (frame := f"{video}#{number - start}") in images:
                frames[mask] = frame
            else:
                left_out[mask] = f"{video} has no frame {number - start}."
    return frames, left_out


def _video_finder(videos: Collection[str], alone: bool) -> Callable[[str, str], list[str]]:
    """By the start of a mask's name, or else by its folders. A lone video needs neither."""
    by_stem = defaultdict(list)
    for video in videos:
        *folders, name = video.casefold().split("/")
        stem = name.rpartition(".")[0]
        for key in {name, *("__".join([*folders[at:], stem]) for at in range(len(folders) + 1))}:
            by_stem[key].append(video)

    def find(folder: str, prefix: str) -> list[str]:
        prefix = prefix.casefold()
        for end in range(len(prefix), 0, -1):
            if prefix[:end] in by_stem and _PLAIN.fullmatch(prefix, end):
                return by_stem[prefix[:end]]
        if not _PLAIN.fullmatch(prefix):
            return []
        named = (by_stem[part] for part in folder.casefold().split("/")[::-1] if part in by_stem)
        return next(named, list(videos) if alone else [])

    return find


def _first(video: str, prefix: str, numbers: dict[str, int], count: int) -> int | None:
    has_zero, has_count = 0 in numbers.values(), count in numbers.values()
    if has_zero or has_count:
        return int(not has_zero)
    if prefix == "gt":  # CDnet's
        return 1
    stem = posixpath.basename(video).rpartition(".")[0]
    is_ours = all(f"{stem}_{number:06d}" in mask for mask, number in numbers.items())
    return 0 if is_ours else None
