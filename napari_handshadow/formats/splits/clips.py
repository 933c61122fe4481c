"""Filling the splits that dealing leaves empty when there are few clips."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ..writing.writer import SPLITS


def spread_clips(
    splits: Sequence[str],
    units: Sequence[object],
    clips: Sequence[str | None],
    shares: Sequence[float],
) -> list[str]:
    """A clip's frames come in order. Those of one unit belong together.

    Whole clips move where there are enough of them. If not, the longest is cut into ranges.
    """
    wanted = sorted((n for n, share in enumerate(shares) if share), key=lambda n: -shares[n])
    result = [SPLITS.index(split) for split in splits]
    members = defaultdict(list)
    for index, unit in enumerate(units):
        members[unit].append(index)
    movable = sorted((each for each in members.values() if all(clips[i] for i in each)), key=len)
    if not movable or set(wanted) <= set(result):
        return list(splits)
    if len(movable) == len(members) <= len(wanted):  # the longest goes to the largest share
        for split, unit in zip(wanted, movable[::-1], strict=False):
            _assign(result, unit, split)
    for empty in [split for split in wanted if split not in result]:
        places = [result[unit[0]] for unit in members.values()]
        if spare := next((unit for unit in movable if places.count(result[unit[0]]) > 1), None):
            _assign(result, spare, empty)
    if empties := [split for split in wanted if split not in result]:
        parts = sorted([result[movable[-1][0]], *empties])
        _cut(result, movable[-1], parts, [shares[split] for split in parts])
    return [SPLITS[split] for split in result]


def _assign(result: list[int], indexes: Sequence[int], split: int) -> None:
    for index in indexes:
        result[index] = split


def _cut(result: list[int], frames: list[int], parts: list[int], shares: list[float]) -> None:
    if len(frames) < len(parts):
        return
    sizes = np.maximum(1, np.rint(len(frames) * np.array(shares) / sum(shares))).astype(int)
    sizes[sizes.argmax()] += len(frames) - sizes.sum()
    for split, indexes in zip(parts, np.split(frames, sizes.cumsum()[:-1]), strict=True):
        _assign(result, indexes.tolist(), split)
