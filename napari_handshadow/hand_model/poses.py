"""Poses that people really make."""

import numpy as np

from .skeleton import FINGER_LIMITS, Pose, turn

_THUMB_OUT, _THUMB_NEAR, _THUMB_IN = (10, -5, 0, -8), (-14, 0, 10, 8), (-18, 28, 35, 40)
_CURLED = (0, 72, 95, 50)


def _straight(*spreads: float) -> list[tuple[float, ...]]:
    return [(spread, 4, 6, 4) for spread in spreads]


#: Finger angles, as ``Pose.fingers`` takes them.
GESTURES = {
    name: np.array(angles, float)
    for name, angles in {
        "spread": [_THUMB_OUT, *_straight(14, 1, -11, -27)],
        "flat": [_THUMB_NEAR, *_straight(0, 0, 0, -2)],
        "relaxed": [
            (-2, 8, 12, 12),
            (8, 10, 18, 8),
            (0, 14, 24, 10),
            (-7, 17, 27, 12),
            (-17, 16, 26, 14),
        ],
        "grasp": [(4, 22, 15, 25), *[(spread, 18, 42, 25) for spread in (14, 1, -10, -22)]],
        "point": [_THUMB_IN, *_straight(3), _CURLED, _CURLED, _CURLED],
        "ell": [_THUMB_OUT, *_straight(5), _CURLED, _CURLED, _CURLED],
        "two": [_THUMB_IN, *_straight(15, -8), _CURLED, _CURLED],
        "three": [_THUMB_OUT, *_straight(14, -5), _CURLED, _CURLED],
        "four": [_THUMB_IN, *_straight(13, 1, -10, -24)],
        "horns": [_THUMB_OUT, *_straight(8), _CURLED, _CURLED, *_straight(-18)],
        "pinch": [(-6, 30, 15, 25), (5, 42, 52, 30), *_straight(0, -10, -24)],
        "fist": [_THUMB_IN, _CURLED, _CURLED, _CURLED, _CURLED],
    }.items()
}


def random_pose(random: np.random.Generator, gesture: str | None = None) -> Pose:
    """A loose rendition of a gesture, reaching in from any side but mostly from below."""
    chosen = random.choice(list(GESTURES))
    fingers = GESTURES[gesture or chosen] + random.normal(0, (2, 5, 5, 4), (5, 4))
    yaw = random.normal(0, 30) if random.random() < 0.7 else random.uniform(-180, 180)
    roll = random.normal(0, 16) + (180 if random.random() < 0.3 else 0)
    return Pose(
        fingers=np.clip(fingers, FINGER_LIMITS[..., 0], FINGER_LIMITS[..., 1]),
        wrist=np.array([random.uniform(-14, 8), random.uniform(-15, 8)]),
        rotation=turn(yaw, pitch=random.uniform(-10, -1), roll=roll),
        left=bool(random.random() < 0.5),
    )
