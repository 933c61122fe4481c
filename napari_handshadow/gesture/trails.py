"""Joins patches of skin from frame to frame, and tells hands from faces and other still things."""

from dataclasses import dataclass, field

import numpy as np
from scipy.optimize import linear_sum_assignment

from .hands import Candidate
from .shapes import finger_count

#: A hand is bridged over a gap of this length, and may move this many radii between sightings.
_LONGEST_GAP_SECONDS, _FURTHEST = 0.4, 5.0
#: Beside a hand, a patch needs this share of its liveliness to count as a second one.
_SECOND_HAND = 0.2


@dataclass(eq=False)
class Trail:
    frames: list[int] = field(default_factory=list)
    hands: list[Candidate] = field(default_factory=list)

    def liveliness(self, rate: float) -> float:
        """High for a large patch that lasts, changes at times, and looks like a hand."""
        change = np.percentile([hand.change for hand in self.hands], 90) + 1
        fingers = np.percentile([finger_count(hand.shape) for hand in self.hands], 85)
        belief = np.mean([hand.belief for hand in self.hands]) + fingers + 1
        size = np.median([hand.radius for hand in self.hands])
        return float(change * belief * size * min(1, len(self.frames) / rate))


def hand_trails(found: list[list[Candidate]], rate: float) -> list[Trail]:
    """The trails that are hands, the liveliest first."""
    merits = {trail: trail.liveliness(rate) for trail in _joined(found, rate)}
    best, kept = np.zeros(len(found)), []
    for trail in sorted(merits, key=merits.__getitem__, reverse=True):
        rivals = best[trail.frames[0] : trail.frames[-1] + 1]
        if np.mean(merits[trail] < _SECOND_HAND * rivals) < 0.2:
            kept.append(trail)
            np.maximum(rivals, merits[trail], out=rivals)
    return kept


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
