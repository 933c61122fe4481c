"""Joins patches of skin from frame to frame, and tells hands from faces and other still things."""

from dataclasses import dataclass, field

import numpy as np
from scipy.ndimage import maximum_filter1d, uniform_filter1d
from scipy.optimize import linear_sum_assignment

from .hands import Candidate

#: A hand is bridged over a gap of this length, and may move this many radii between sightings.
_LONGEST_GAP_SECONDS, _FURTHEST = 0.4, 5.0
#: Beside a hand, a patch needs these shares of its liveliness and radius to be a second one.
_SECOND_HAND = np.array([0.1, 0.5])
_NOISE = 0.03  # grey levels
_BRIEF, _MEMORY = 0.3, 5.0  # seconds
#: A hand at rest keeps this share of its usual liveliness.
_AT_REST = 0.05


@dataclass(eq=False)
class Trail:
    frames: list[int] = field(default_factory=list)
    hands: list[Candidate] = field(default_factory=list)

    @property
    def span(self) -> slice:
        return slice(self.frames[0], self.frames[-1] + 1)

    def merits(self, rate: float) -> np.ndarray:
        """Liveliness and radius at each frame of the span. A patch is lively if it is large,
        lasts, looks like a hand, and changes within a few seconds."""
        frames = np.arange(self.span.start, self.span.stop)
        measures = np.array([(hand.change, hand.belief, hand.radius) for hand in self.hands])
        change, belief, radius = (
            uniform_filter1d(np.interp(frames, self.frames, values), 1 + int(_BRIEF * rate))
            for values in measures.T
        )
        change = maximum_filter1d(change, 1 + int(_MEMORY * rate))
        change = np.maximum(change, _AT_REST * np.median(change)) + _NOISE
        lasting = min(1, len(self.frames) / rate)
        return np.c_[change * (belief.mean() + 1) * radius * lasting, radius]


def hand_trails(found: list[list[Candidate]], rate: float) -> list[tuple[Trail, np.ndarray]]:
    """The trails that are hands, the liveliest first, and in which frames of their spans."""
    merits = {trail: trail.merits(rate) for trail in _joined(found, rate)}
    best = np.zeros((len(found), 2))
    for trail, merit in merits.items():
        np.copyto(best[trail.span], merit, where=merit[:, :1] > best[trail.span, :1])
    trails = sorted(merits, key=lambda trail: -merits[trail][:, 0].mean())
    shown = ((t, (merits[t] >= _SECOND_HAND * best[t.span]).all(axis=1)) for t in trails)
    return [(trail, is_hand) for trail, is_hand in shown if is_hand.mean() > 0.5]


def _joined(found: list[list[Candidate]], rate: float) -> list[Trail]:
    trails: list[Trail] = []
    live: list[Trail] = []
    for frame, hands in enumerate(found):
        live = [t for t in live if frame - t.frames[-1] <= 1 + _LONGEST_GAP_SECONDS * rate]
        costs = np.reshape(
            [_cost(trail, frame, hand) for hand in hands for trail in live], (len(hands), len(live))
        )
        pairs = zip(*linear_sum_assignment(np.minimum(costs, _FURTHEST)), strict=True)
        joins = {hand: live[trail] for hand, trail in pairs if costs[hand, trail] < _FURTHEST}
        for index, hand in enumerate(hands):
            if index not in joins:
                joins[index] = Trail()
                trails.append(joins[index])
                live.append(joins[index])
            joins[index].frames.append(frame)
            joins[index].hands.append(hand)
    return trails


def _cost(trail: Trail, frame: int, hand: Candidate) -> float:
    last, gap = trail.hands[-1], frame - trail.frames[-1]
    step = np.hypot(*(hand.position - last.position)) / max(hand.radius, last.radius)
    is_new = len(trail.frames) < 3  # so that a speck does not take the hand from its trail
    return step / gap**0.5 + 3 * abs(np.log(hand.radius / last.radius)) + 0.1 * gap + is_new
