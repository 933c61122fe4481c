"""Learns gestures from examples, and names or finds them in other clips."""

import warnings
from collections.abc import Callable, Iterable

import numpy as np

from .detection import Reading, Tag, read
from .matching import FURTHEST, TRIMMED, Demands, Route, frame_costs, parts
from .network import build_network, evenly
from .observations import Observations, observe
from .states import hand_costs, motion_costs, states_of
from .tracking import Track, follow

Clip = Iterable[np.ndarray] | Observations
Tick = Callable[[], None]

_DEMANDS = Demands(least_progress=-1.0, off_pace=0.1)


def _carry_on() -> None:
    pass


def learn_gestures(examples: Iterable[tuple[Clip, str]], tick: Tick = _carry_on) -> "GestureModel":
    """Learn from pairs of a clip and its gesture's name. One example of one gesture is enough.

    A clip is its frames, or what ``observe`` made of them. ``tick`` may raise to cancel.
    An example that shows no hand is left out, with a warning.
    """
    visible, empty = [], []
    for number, (clip, name) in enumerate(examples, 1):
        if not isinstance(name, str) or not name.strip():
            raise ValueError(f"example {number} needs a gesture's name as text, not {name!r}")
        seen = _observed(clip, tick)
        if seen.has_hand.any():
            visible.append((seen[seen.has_hand], name))
        else:
            empty.append(f"{number} ({name})")
    if not visible:
        raise ValueError("no hand was found in any example" if empty else "there are no examples")
    if empty:
        warnings.warn(f"left out examples that show no hand: {', '.join(empty)}", stacklevel=2)
    return GestureModel(visible, tick)


def _observed(clip: Clip, tick: Tick) -> Observations:
    return clip if isinstance(clip, Observations) else observe(clip, tick=tick)


class GestureModel:
    """Each method takes frames or their observations, and a ``tick`` that may raise to cancel."""

    def __init__(self, examples: list[tuple[Observations, str]], tick: Tick) -> None:
        self.network, self._states = build_network(examples, tick)
        self.names = tuple(dict.fromkeys(name for _, name in examples))
        self._routes = [
            Route(path, self.network, self._states, part)
            for path in self.network.paths
            for part in parts(self._states[np.array(path.nodes)])
        ]

    def classify(self, frames: Clip, tick: Tick = _carry_on) -> str | None:
        """The gesture that the clip shows as a whole, or None if it is like none of them."""
        distances = self.distances(frames, tick)
        nearest = min(distances, key=distances.__getitem__)
        return nearest if distances[nearest] < FURTHEST else None

    def distances(self, frames: Clip, tick: Tick = _carry_on) -> dict[str, float]:
        """From the clip as a whole to each gesture's nearest path; infinite without a hand."""
        seen = _observed(frames, tick)
        seen = seen[seen.has_hand]
        distances = dict.fromkeys(self.names, np.inf)
        if len(seen):
            states = states_of(seen)
            costs = frame_costs(states, self._states, tick)
            for trimmed, part in enumerate(parts(states)):
                some = evenly(part.stop - part.start) + part.start
                sample = states[some]
                own_costs = hand_costs(sample, sample) + motion_costs(sample, sample)
                span = np.array([(part.start, part.stop)])
                for route in self._routes:
                    found = route.distances(costs, span, _DEMANDS)[0] + TRIMMED * trimmed
                    found += route.lag(costs, some, own_costs)
                    distances[route.name] = min(distances[route.name], float(found))
        return distances

    def detect(self, frames: Clip, tick: Tick = _carry_on) -> list[Tag]:
        """The gestures in an untrimmed clip."""
        return self.read(frames, tick).tags

    def read(self, frames: Clip, tick: Tick = _carry_on) -> Reading:
        """The gestures in an untrimmed clip, and each one's confidence at every frame."""
        seen = _observed(frames, tick)
        costs = frame_costs(states_of(seen), self._states, tick)
        return read(self._routes, self.names, costs, seen.has_hand, tick)

    def track(self, frames: Clip, tick: Tick = _carry_on) -> Track:
        """The nodes that the hand passes, and its position and contour through blurred frames."""
        seen = _observed(frames, tick)
        return follow(seen, self.network, frame_costs(states_of(seen), self._states, tick))
