"""Dealing images to train, validation and test so that they stay where they were dealt."""

import hashlib
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ..writing.destination import ExportError
from ..writing.writer import SPLITS

_SIDE = 16
#: How far a cell of the thumbnail may move when a photo is resized or saved again.
_GREY_LEVELS = 5
#: Spread over the thumbnail. Comparing these first rules most pairs out.
_PROBED_CELLS = [51, 108, 147, 204]
_FRAME = re.compile(r"(.*(?:^|[/_ -])(?:frame[_ -]?|in(?=\d{6})))\d+\.\w+", re.I)


@dataclass(frozen=True)
class Member:
    """An image, with all that ties it to others."""

    #: The hash of its file.
    digest: str
    #: Empty if it is not to be compared with others.
    likeness: bytes
    groups: tuple[str, ...] = ()


def likeness(image: np.ndarray) -> bytes:
    """A thumbnail of an 8-bit photo that is much the same for its copies."""
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) if image.ndim == 3 else image
    return cv2.resize(grey, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA).tobytes()


def clip_of(path: str) -> str | None:
    """What the paths of a clip's frames start with, as in ``walk/frame_0012.jpg``."""
    frame = _FRAME.fullmatch(path)
    return frame[1] if frame else None


def parse_shares(text: str) -> tuple[float, ...]:
    try:
        return checked_shares([float(part) for part in re.split(r"[\s,/:%]+", text.strip(" %"))])
    except ValueError as error:
        raise ExportError(f"A split is three shares, such as 80,10,10, not {text}.") from error


def checked_shares(shares: Sequence[float]) -> tuple[float, ...]:
    """Train, validation and test, as parts of 1."""
    if not (0 < len(shares) <= 3 and min(shares) >= 0 and 0 < sum(shares) < math.inf):
        raise ExportError(f"A split is three shares, such as 80,10,10, not {list(shares)}.")
    return tuple(round(share / sum(shares), 9) for share in (*shares, 0, 0)[:3])


def deal(members: Sequence[Member], shares: Sequence[float], seed: int) -> list[str]:
    """Each member's split. Those that belong together go where the first of them would alone."""
    limits = np.cumsum(shares)[:-1]
    splits = []
    for member in (members[index] for index in leaders_of(members)):
        key = f"{seed}:{member.groups[0] if member.groups else member.digest}"
        draw = int.from_bytes(hashlib.sha256(key.encode()).digest()[:6]) / 2**48
        splits.append(SPLITS[int(np.searchsorted(limits, draw, side="right"))])
    return splits


def leaders_of(members: Sequence[Member]) -> list[int]:
    """For each, the first of those that it belongs with."""
    leaders = list(range(len(members)))

    def leader(index: int) -> int:
        while leaders[index] != index:
            leaders[index] = leaders[leaders[index]]
            index = leaders[index]
        return index

    first: dict[object, int] = {}
    compared = [index for index, member in enumerate(members) if member.likeness]
    originals = dict(zip(compared, _originals([members[i] for i in compared]), strict=True))
    for index, member in enumerate(members):
        copies = [originals[index]] if index in originals else []
        for tie in (*copies, (member.digest,), *member.groups):
            older, newer = sorted((leader(first.setdefault(tie, index)), leader(index)))
            leaders[newer] = older
    return [leader(index) for index in range(len(members))]


def _originals(members: Sequence[Member]) -> list[int]:
    """For each, the first image that it is a copy of. Copies of copies do not form a chain."""
    cells = np.frombuffer(b"".join(m.likeness for m in members), np.uint8).reshape(-1, _SIDE**2)
    probes = np.zeros((len(_PROBED_CELLS), len(members)), np.int16)
    kept = np.zeros(len(members), int)
    count, originals = 0, []
    for index, thumbnail in enumerate(cells):
        probe = thumbnail[_PROBED_CELLS, None].astype(np.int16)
        near = kept[:count][(np.abs(probes[:, :count] - probe) <= _GREY_LEVELS).all(axis=0)]
        gaps = np.abs(cells[near].astype(np.int16) - thumbnail)
        # Two blank walls are close in every cell without being one photo.
        is_copy = (gaps.max(axis=1) <= _GREY_LEVELS) & (gaps.mean(axis=1) <= thumbnail.std() / 10)
        originals.append(int(near[is_copy][0]) if is_copy.any() else index)
        if originals[-1] == index:
            probes[:, count], kept[count] = probe[:, 0], index
            count += 1
    return originals
