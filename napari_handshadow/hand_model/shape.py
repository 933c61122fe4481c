"""Flesh on a skeleton: tapered capsules that melt into one another, as ``field`` defines them."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .field import part
from .skeleton import FINGERS, WRIST, Skeleton

#: Each finger's radius at its four keypoints.
RADII = np.array(
    [
        (1.55, 1.15, 1.00, 0.84),
        (1.10, 0.97, 0.83, 0.73),
        (1.10, 0.99, 0.85, 0.75),
        (1.04, 0.93, 0.80, 0.71),
        (0.98, 0.83, 0.73, 0.64),
    ]
)
_ARM_LENGTH = 75  # long enough to leave any picture
#: Stands for a joint where a part is fixed to the forearm.
FOREARM = -1


class End(NamedTuple):
    """One end of a part: a ball at ``offset`` in a joint's frame."""

    joint: int
    radius: float
    offset: tuple[float, float, float] = (0, 0, 0)


_KNUCKLES, _RADIUS_AT = FINGERS[1:, 0], np.r_[0, RADII.ravel()]
#: Each part is two ends, and how broadly it blends with those before it.
ARM_PARTS = (
    (End(FOREARM, 1.6, (-0.9, -0.3, -0.2)), End(FOREARM, 3.2, (-0.9, -22, -0.2)), 0.8),
    (End(FOREARM, 1.55, (0.95, -0.3, -0.2)), End(FOREARM, 3.1, (0.9, -22, -0.2)), 0.8),
    (End(FOREARM, 3.7, (0, -23, -0.2)), End(FOREARM, 4.2, (0, -_ARM_LENGTH, -0.2)), 0.8),
)
PALM_PARTS = (
    *(
        (End(WRIST, 1.35, (across, 0.6, -0.1)), End(knuckle, _RADIUS_AT[knuckle]), 0.65)
        for across, knuckle in zip((-1.1, -0.3, 0.5, 1.2), _KNUCKLES, strict=True)
    ),
    # The pads, the thumb's root and its web, then the webs between the fingers.
    (End(WRIST, 1.4, (1.7, 2.2, -0.7)), End(WRIST, 1.0, (3.1, 6.3, -0.7)), 0.7),
    (End(WRIST, 0.9, (-2.3, 8.2, -0.6)), End(WRIST, 0.85, (2.9, 7.4, -0.7)), 0.6),
    (End(1, RADII[0, 0]), End(2, RADII[0, 1]), 0.9),
    (End(WRIST, 1.4, (-0.9, 2.8, -1.1)), End(1, 1.0, (0, 3, -0.6)), 0.7),
    (End(2, 0.6, (0, 0.2, -0.2)), End(WRIST, 0.8, (-2.4, 6.6, -0.3)), 1.0),
    *(
        (End(one, 0.55, (0, 0.9, -0.3)), End(other, 0.55, (0, 0.9, -0.3)), 0.7)
        for one, other in pairwise(_KNUCKLES)
    ),
)
FINGER_PARTS = tuple(
    (End(j, _RADIUS_AT[j] - 0.04), End(j + 1, _RADIUS_AT[j + 1]), 0.2 if j % 4 == 1 else 0.1)
    for j in FINGERS[:, :3].T.ravel()[1:]
)


@dataclass(frozen=True)
class Build:
    """``girth`` scales the flesh. ``cuff`` is the distance from the wrist to a sleeve, if any."""

    girth: float = 1.0
    cuff: float | None = None


def flesh(skeleton: Skeleton, build: Build) -> np.ndarray:
    """The parts of a hand and its arm. Broad blends come first, so that fingers stay apart."""

    def place(end: End) -> np.ndarray:
        if end.joint == FOREARM:
            return skeleton.on_forearm(*end.offset)
        return skeleton.at(end.joint, *end.offset)

    parts = np.array(
        [
            part(place(start), place(end), start.radius, end.radius, blend)
            for start, end, blend in (*ARM_PARTS, *PALM_PARTS, *FINGER_PARTS)
        ]
    )
    parts[:, 6:8] *= build.girth
    return parts if build.cuff is None else np.vstack([parts, *_sleeve(skeleton, build.cuff)])


def _sleeve(skeleton: Skeleton, cuff: float) -> list[np.ndarray]:
    """A hem, a tube behind it, and a few folds."""

    def around(angle: float, behind: float) -> np.ndarray:
        swell = 0.075 * (cuff + behind) + 0.04 * behind
        across, up = (2.9 + swell) * np.cos(angle), (2.05 + swell) * np.sin(angle)
        return skeleton.on_forearm(across, -cuff - behind, up - 0.2)

    ring = np.linspace(0, 2 * np.pi, 13)
    at, radius = skeleton.on_forearm, 2.3 + 0.075 * cuff
    hem = [part(around(a, 0.5), around(b, 0.5), 0.5, 0.5, 0.05) for a, b in pairwise(ring)]
    tube = [
        part(at(side, -cuff - 2, -0.2), at(side, -cuff - 26, -0.2), radius, radius + 2.3, 0.6)
        for side in (-0.9, 0.9)
    ]
    folds = [
        part(around(a, 2 + 2 * np.sin(3 * a) ** 2), around(a + 0.7, 9), 0.5, 0.3, 0.7)
        for a in ring[:-1:2] + cuff
    ]
    return hem + tube + folds
