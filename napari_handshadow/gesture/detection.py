"""Finds gestures in an untrimmed clip, by matching ranges of many lengths with every path."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from .matching import FURTHEST, Costs, Demands, Route

#: Ranges of these lengths, against the example's, are tried at starts this share of them apart.
_PACES, _STRIDE = 2 ** np.linspace(-1.5, 1.5, 9), 1 / 10
_SHORTEST, _OVERLAP = 3, 0.25
#: So many ranges are tried that one must fit better than a clip known to hold a gesture.
_FURTHEST_TAG, _DEMANDS = 0.8 * FURTHEST, Demands(least_progress=0.4, off_pace=0.8)

Distance = TypeVar("Distance", float, np.ndarray)


class Tag(NamedTuple):
    """Frames ``start`` to ``stop - 1``. Confidence is above 0.5 and at most 1."""

    start: int
    stop: int
    name: str
    confidence: float


@dataclass(frozen=True, eq=False)
class Reading:
    tags: list[Tag]  # in order, without overlap
    confidences: np.ndarray  # (frames, gestures) from 0 to 1, in the order of the model's names


def read(
    routes: list[Route],
    names: tuple[str, ...],
    costs: Costs,
    has_hand: np.ndarray,
    tick: Callable[[], None],
) -> Reading:
    nearest = np.full((len(names), len(has_hand)), np.inf, np.float32)
    offers = []
    for route in routes:
        tick()
        spans = _spans(has_hand, route.frames)
        distances = route.distances(costs, spans, _DEMANDS)
        is_near = distances < 2 * _FURTHEST_TAG
        row = nearest[names.index(route.name)]
        for (start, stop), distance in zip(
            spans[is_near].tolist(), distances[is_near].tolist(), strict=True
        ):
            np.minimum(row[start:stop], distance, out=row[start:stop])
            if distance < _FURTHEST_TAG:
                # A whole gesture goes before a shorter one that is part of it.
                merit = (FURTHEST - distance) * min(stop - start, route.frames) ** 0.5
                merit *= 1 - 0.1 * abs(np.log((stop - start) / route.frames))
                offers.append((merit, Tag(start, stop, route.name, _confidence(distance))))
    # A gesture's bar falls where another fits the same frames better.
    rivalry = (1 + nearest.min(axis=0, initial=2 * _FURTHEST_TAG)) / (1 + nearest)
    return Reading(_chosen(offers, len(has_hand)), (_confidence(nearest) * rivalry**8).T)


def _confidence(distance: Distance) -> Distance:
    return 1 / (1 + (distance / _FURTHEST_TAG) ** 4)


def _spans(has_hand: np.ndarray, usual: float) -> np.ndarray:
    """(n, 2) starts and stops of ranges that have a hand throughout."""
    spans = []
    for first, last in np.flatnonzero(np.diff(np.r_[False, has_hand, False])).reshape(-1, 2):
        if last - first >= max(_SHORTEST, usual * _PACES[0]):
            for length in np.unique(np.clip(np.rint(usual * _PACES), _SHORTEST, last - first)):
                count = int(np.ceil((last - first - length) / max(1, _STRIDE * length))) + 1
                spans.append(
                    np.linspace(first, last - length, count).round()[:, None] + (0, length)
                )
    return np.vstack([np.empty((0, 2)), *spans]).astype(np.int64)


def _chosen(offers: list[tuple[float, Tag]], count: int) -> list[Tag]:
    """The best offers first. One that barely overlaps those before it is trimmed to fit."""
    is_taken, tags = np.zeros(count, bool), []
    for _, tag in sorted(offers, reverse=True):
        taken = is_taken[tag.start : tag.stop]
        if np.count_nonzero(taken) <= _OVERLAP * len(taken):
            free = np.flatnonzero(~taken)
            if free[-1] - free[0] + 1 == len(free):
                start, stop = tag.start + int(free[0]), tag.start + int(free[-1]) + 1
                is_taken[start:stop] = True
                tags.append(tag._replace(start=start, stop=stop))
    return sorted(tags)
