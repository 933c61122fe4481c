"""What hands do: their usual shapes, and how far a real hand strays from one.

A silhouette says nothing of the joints that lie inside it, so these decide where those go.
"""

from itertools import product

import numpy as np

from ..hand_model import FINGER_LIMITS, GESTURES, WRIST_LIMITS
from . import rig

_THUMBS = {
    "out": (8, -4, -3, -10),
    "near": (-14, 0, 10, 8),
    "in": (-22, 28, 35, 40),
    "over": (-22, 18, 25, 30),
}
_STRAIGHT = np.array([(9, 3, 4, 3), (-1, 3, 4, 3), (-8, 3, 4, 3), (-20, 3, 4, 3)])
_CURLED = np.array([(0, 54, 85, 32), (0, 50, 85, 32), (0, 54, 82, 32), (3, 54, 82, 32)])
#: The thumb's angles, and a finger's, where their tips meet.
_PINCHES = (
    ((-6, 24, 15, 30), (3, 38, 62, 35)),
    ((-14, 26, 18, 28), (0, 42, 68, 32)),
    ((-20, 28, 25, 28), (2, 45, 70, 32)),
    ((-26, 34, 35, 28), (8, 52, 65, 32)),
)
#: Fingers that are often raised together, from the index to the little finger.
_COMMON = {"0000", "1000", "1100", "1111"}
_KNOWN = {"1110", "0111", "0001", "1001"}


def _hand_shapes() -> tuple[np.ndarray, np.ndarray]:
    """Finger angles in degrees, (n, 20), and how rare each shape is, as a negative log."""
    shapes = [(GESTURES[name], 0.5) for name in ("flat", "relaxed", "grasp")]
    for raised in product((0, 1), repeat=4):
        code = "".join(map(str, raised))
        rarity = 0 if code in _COMMON else 1.5 if code in _KNOWN else 3
        fingers = np.where(np.array(raised)[:, None], _STRAIGHT, _CURLED)
        for name, extra in (("out", 0), ("in" if all(raised) else "over", 0), ("near", 1)):
            if rarity + extra < 4:
                shapes.append((np.vstack([_THUMBS[name], fingers]), rarity + extra))
    for finger, (thumb, bent) in enumerate(_PINCHES):
        angles = np.vstack([thumb, _STRAIGHT])
        angles[1 + finger] = bent
        shapes.append((angles, 0.5))
    for flexions in ((10, 80, 55), (55, 15, 8), (35, 55, 35)):  # a claw, a beak, round a cup
        shapes.append((np.vstack([_PINCHES[0][0], *[(0, *flexions)] * 4]), 2))
    return np.array([angles.ravel() for angles, _ in shapes]), 2 * np.array([r for _, r in shapes])


def _covariance() -> np.ndarray:
    """Of a state about its shape: each entry alone, and the ways in which joints move together."""
    alone = np.zeros(rig.FREE)
    alone[:20] = np.radians([12, 10, 12, 18, *[6, 10, 8, 6] * 3, 9, 10, 8, 6])
    alone[[rig.WRIST_TURN, rig.WRIST_FLEXION, rig.PITCH, rig.ROLL]] = np.radians([18, 22, 10, 14])
    alone[[rig.YAW, rig.ROW, rig.COLUMN, rig.LOG_SCALE]] = 1e3
    alone[rig.FINGER_GIRTH : rig.FREE] = 0.08, 0.07, 0.12, 0.25, 0.05, 0.06, 0.05
    together = np.zeros((7, rig.FREE))
    for finger in range(4):
        flexions = slice(4 * finger + 5, 4 * finger + 8)
        together[finger, flexions] = np.radians([3, 8, 6])
        together[4, flexions] = np.radians([8, 3, 2])
    together[5, 4:20:4] = np.radians([6, 0, -5, -10])
    plumpness = 0.13, 0.1, 0.08, 0.08, -0.02, -0.02, 0.07
    together[6, rig.FINGER_GIRTH : rig.FREE] = plumpness
    return np.diag(alone**2) + together.T @ together


_angles, RARITY = _hand_shapes()
#: The usual state of each shape, upright at the origin and one pixel to the centimetre.
SHAPES = np.zeros((len(RARITY), rig.STATE_SIZE))
SHAPES[:, :20], SHAPES[:, rig.MIRROR] = np.radians(_angles), 1
#: Added when the back is in view. By MediaPipe's convention, fingers
#: that curl out of sight are less bent than those that curl in view.
_LOOSENING = np.zeros_like(SHAPES)
_LOOSENING[:, 4:20] = np.kron(_angles[:, 6::4] > 80, np.radians([0, 0, -30, -9]))
_FROM_THE_BACK = SHAPES + _LOOSENING
COVARIANCE = _covariance()
PRECISION = np.linalg.inv(COVARIANCE)

#: The least and the greatest value of each free entry of a state, (2, FREE).
LIMITS = np.repeat([[-np.inf], [np.inf]], rig.FREE, axis=1)
LIMITS[:, : rig.YAW] = np.radians(np.vstack([FINGER_LIMITS.reshape(20, 2), WRIST_LIMITS])).T
LIMITS[:, [rig.PITCH, rig.ROLL]] = np.radians([[-80, -110], [80, 110]])
LIMITS[:, rig.FINGER_GIRTH :] = [[-0.4], [0.4]]
LIMITS[1, rig.ARM_GIRTH] = 1


def shapes_facing(facing: float) -> np.ndarray:
    return _FROM_THE_BACK if facing == rig.BACK else SHAPES
