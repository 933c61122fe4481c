"""Flesh on a skeleton: tapered capsules that melt into one another, as ``field`` defines them."""

from dataclasses import dataclass
from itertools import pairwise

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


@dataclass(frozen=True)
class Build:
    """``girth`` scales the flesh. ``cuff`` is the distance from the wrist to a sleeve, if any."""

    girth: float = 1.0
    cuff: float | None = None


def flesh(skeleton: Skeleton, build: Build) -> np.ndarray:
    """The parts of a hand and its arm. Broad blends come first, so that fingers stay apart."""
    parts = np.array([*_forearm(skeleton), *_palm(skeleton), *_fingers(skeleton)])
    parts[:, 6:8] *= build.girth
    return parts if build.cuff is None else np.vstack([parts, *_sleeve(skeleton, build.cuff)])


def _forearm(skeleton: Skeleton) -> list[np.ndarray]:
    at = skeleton.on_forearm
    return [
        part(at(-0.9, -0.3, -0.2), at(-0.9, -22, -0.2), 1.6, 3.2, 0.8),
        part(at(0.95, -0.3, -0.2), at(0.9, -22, -0.2), 1.55, 3.1, 0.8),
        part(at(0, -23, -0.2), at(0, -_ARM_LENGTH, -0.2), 3.7, 4.2, 0.8),
    ]


def _palm(skeleton: Skeleton) -> list[np.ndarray]:
    at, joints = skeleton.at, skeleton.joints
    knuckles = FINGERS[1:, 0]
    bones = [
        part(at(WRIST, across, 0.6, -0.1), joints[knuckle], 1.35, radius, 0.65)
        for across, knuckle, radius in zip(
            (-1.1, -0.3, 0.5, 1.2), knuckles, RADII[1:, 0], strict=True
        )
    ]
    pads = [
        part(at(WRIST, 1.7, 2.2, -0.7), at(WRIST, 3.1, 6.3, -0.7), 1.4, 1.0, 0.7),
        part(at(WRIST, -2.3, 8.2, -0.6), at(WRIST, 2.9, 7.4, -0.7), 0.9, 0.85, 0.6),
        part(joints[1], joints[2], RADII[0, 0], RADII[0, 1], 0.9),
        part(at(WRIST, -0.9, 2.8, -1.1), at(1, 0, 3, -0.6), 1.4, 1.0, 0.7),
        part(at(2, 0, 0.2, -0.2), at(WRIST, -2.4, 6.6, -0.3), 0.6, 0.8, 1.0),
    ]
    webs = [
        part(at(one, 0, 0.9, -0.3), at(other, 0, 0.9, -0.3), 0.55, 0.55, 0.7)
        for one, other in pairwise(knuckles)
    ]
    return bones + pads + webs


def _fingers(skeleton: Skeleton) -> list[np.ndarray]:
    joints, radii = skeleton.joints, np.r_[0, RADII.ravel()]
    starts = [joint for joint in FINGERS[:, :3].T.ravel() if joint != FINGERS[0, 0]]
    return [
        part(joints[j], joints[j + 1], radii[j] - 0.04, radii[j + 1], 0.2 if j % 4 == 1 else 0.1)
        for j in starts
    ]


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
