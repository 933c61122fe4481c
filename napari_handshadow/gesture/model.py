"""Learns gestures from examples, and names or finds them in other clips."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .matching import Route
from .network import build_network
from .observations import Observations, observe
from .states import hand_costs, motion_costs, states_of
from .tracking import Track, follow

Clip = Iterable[np.ndarray] | Observations
Tick = Callable[[], None]

#: Motion further than this from every path is no known gesture. Confidence is a half here.
_FURTHEST = 0.6
#: Ranges of these lengths, against the example's, are tried at starts this share of them apart.
_PACES, _STRIDE = 2 ** np.linspace(-1.5, 1.5, 9), 1 / 10
_SHORTEST, _OVERLAP = 3, 0.25
_CHUNK = 2048


class Tag(NamedTuple):
    """Frames ``start`` to ``stop - 1``."""

    start: int
    stop: int
    name: str
    confidence: float


@dataclass(frozen=True, eq=False)
class Reading:
    tags: list[Tag]  # in order, without overlap
    confidences: np.ndarray  # (frames, gestures) from 0 to 1, in the order of the model's names


def _carry_on() -> None:
    pass


def learn_gestures(examples: Iterable[tuple[Clip, str]], tick: Tick = _carry_on) -> "GestureModel":
    """Learn from pairs of a clip and its gesture's name. One example of one gesture is enough.

    A clip is its frames, or what ``observe`` made of them. ``tick`` may raise to cancel.
    """
    visible = []
    for number, (clip, name) in enumerate(examples, 1):
        if not isinstance(name, str) or not name.strip():
            raise ValueError(f"example {number} needs a gesture's name as text, not {name!r}")
        seen = _observed(clip, tick)
        if not seen.has_hand.any():
            raise ValueError(f"no hand was found in example {number}, of {name!r}")
        visible.append((seen[seen.has_hand], name))
    if not visible:
        raise ValueError("there are no examples to learn gestures from")
    return GestureModel(visible, tick)


def _observed(clip: Clip, tick: Tick) -> Observations:
    return clip if isinstance(clip, Observations) else observe(clip, tick=tick)


class GestureModel:
    """Each method takes frames or their observations, and a ``tick`` that may raise to cancel."""

    def __init__(self, examples: list[tuple[Observations, str]], tick: Tick) -> None:
        self.network, self._states = build_network(examples, tick)
        self.names = tuple(dict.fromkeys(name for _, name in examples))
        self._routes = [Route(path, self.network, self._states) for path in self.network.paths]

    def classify(self, frames: Clip, tick: Tick = _carry_on) -> str | None:
        """The gesture that the clip shows as a whole, or None if it is like none of them."""
        distances = self.distances(frames, tick)
        nearest = min(distances, key=distances.__getitem__)
        return nearest if distances[nearest] < _FURTHEST else None

    def distances(self, frames: Clip, tick: Tick = _carry_on) -> dict[str, float]:
        """From the clip as a whole to each gesture's nearest path; infinite if it is not taken."""
        seen = _observed(frames, tick)
        seen = seen[seen.has_hand]
        distances = dict.fromkeys(self.names, np.inf)
        if len(seen):
            costs, whole = self._costs(seen, tick), np.array([[0, len(seen)]])
            for route in self._routes:
                distance = float(route.distances(*costs, whole)[0])
                distances[route.name] = min(distances[route.name], distance)
        return distances

    def detect(self, frames: Clip, tick: Tick = _carry_on) -> list[Tag]:
        """The gestures in an untrimmed clip."""
        return self.read(frames, tick).tags

    def read(self, frames: Clip, tick: Tick = _carry_on) -> Reading:
        """The gestures in an untrimmed clip, and each one's confidence at every frame."""
        seen = _observed(frames, tick)
        costs = self._costs(seen, tick)
        nearest = np.full((len(seen), len(self.names)), np.inf)
        offers = []
        for route in self._routes:
            tick()
            spans = _spans(seen.has_hand, route.frames)
            distances = route.distances(*costs, spans)
            column = nearest[:, self.names.index(route.name)]
            is_near = distances < 2 * _FURTHEST
            for (start, stop), distance in zip(
                spans[is_near].tolist(), distances[is_near].tolist(), strict=True
            ):
                np.minimum(column[start:stop], distance, out=column[start:stop])
                if distance < _FURTHEST:
                    offers.append(
                        (
                            _merit(distance, stop - start, route.frames),
                            Tag(start, stop, route.name, _confidence(distance)),
                        )
                    )
        rivalry = 1 + nearest.min(axis=1, keepdims=True, initial=2 * _FURTHEST)
        confidences = _confidence(nearest) * (rivalry / (1 + nearest)) ** 8
        return Reading(_chosen(offers, len(seen)), confidences.astype(np.float32))

    def track(self, frames: Clip, tick: Tick = _carry_on) -> Track:
        """The nodes that the hand passes, and its position and contour through blurred frames."""
        seen = _observed(frames, tick)
        return follow(seen, self.network, *self._costs(seen, tick)[:2])

    def _costs(self, seen: Observations, tick: Tick) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each frame's cost at each node by shape and by motion, and its position."""
        states = states_of(seen)
        shapes, motions = np.empty((2, len(seen), len(self._states)), np.float32)
        for start in range(0, len(seen), _CHUNK):
            tick()
            some = slice(start, start + _CHUNK)
            shapes[some] = hand_costs(states[some], self._states)
            motions[some] = motion_costs(states[some], self._states)
        return shapes, motions, states.positions


def _confidence(distance):
    return 1 / (1 + (distance / _FURTHEST) ** 4)


_LONG, _PACE = 0.5, 0.1


def _merit(distance, length, usual):
    return (
        (_FURTHEST - distance)
        * min(length, usual) ** _LONG
        * (1 - _PACE * abs(np.log(length / usual)))
    )


def _spans(has_hand: np.ndarray, usual: int) -> np.ndarray:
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
