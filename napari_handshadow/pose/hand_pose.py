"""A hand's pose as users see and store it, and its conversion from and to the rig's state."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Literal

import numpy as np

from . import rig

Side = Literal["left", "right"]
Point = tuple[float, float]

_FINGERS = ("index_finger", "middle_finger", "ring_finger", "pinky")
#: In MediaPipe's order, and by its names.
KEYPOINT_NAMES = (
    "wrist",
    *(f"thumb_{joint}" for joint in ("cmc", "mcp", "ip", "tip")),
    *(f"{finger}_{joint}" for finger in _FINGERS for joint in ("mcp", "pip", "dip", "tip")),
)
#: A spread or turn is towards the thumb, and a joint's angle is its flexion. The last three are
#: the palm's viewpoint, as ``hand_model.skeleton.turn`` takes it: at 0 the back of the hand is in
#: view and its fingers point up; a roll of 180 shows the palm.
ANGLE_NAMES = (
    *(f"thumb_{joint}" for joint in ("spread", "cmc", "mcp", "ip")),
    *(f"{finger}_{joint}" for finger in _FINGERS for joint in ("spread", "mcp", "pip", "dip")),
    *("wrist_turn", "wrist_flexion", "yaw", "pitch", "roll"),
)
#: Below this confidence a match is poor.
POOR = 0.7


@dataclass(frozen=True, eq=False)
class HandPose:
    keypoints: np.ndarray  # (21, 2) rows and columns
    visible: np.ndarray  # (21,) bool: not behind the hand or an object, nor outside the image
    angles: dict[str, float]  # degrees, by ``ANGLE_NAMES``
    side: Side
    shows_palm: bool
    confidence: float  # about the chance that most keypoints are right
    fixed: dict[int, Point]  # the keypoints that the user has placed
    side_is_fixed: bool
    origin: Point  # the wrist joint's row and column
    scale: float  # pixels per centimetre of the model
    proportions: tuple[float, ...]  # how much thicker, longer or wider than the model's

    @property
    def is_poor(self) -> bool:
        return self.confidence < POOR

    def to_dict(self) -> dict[str, Any]:
        """Plain values for ``json.dumps``."""
        return {field.name: getattr(self, field.name) for field in fields(self)} | {
            "keypoints": self.keypoints.tolist(),
            "visible": self.visible.tolist(),
            "angles": dict(self.angles),
            "fixed": [[index, *point] for index, point in self.fixed.items()],
            "origin": list(self.origin),
            "proportions": list(self.proportions),
        }

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "HandPose":
        try:
            row, col = map(float, stored["origin"])
            pose = cls(
                keypoints=np.array(stored["keypoints"], float).reshape(21, 2),
                visible=np.array(stored["visible"], bool).reshape(21),
                angles={name: float(stored["angles"][name]) for name in ANGLE_NAMES},
                side=stored["side"],
                shows_palm=bool(stored["shows_palm"]),
                confidence=float(stored["confidence"]),
                fixed=checked_points({index: point for index, *point in stored["fixed"]}),
                side_is_fixed=bool(stored["side_is_fixed"]),
                origin=(row, col),
                scale=float(stored["scale"]),
                proportions=tuple(map(float, stored["proportions"])),
            )
            checked_side(pose.side)
            if not (pose.scale > 0 and np.isfinite([*state_of(pose), *pose.keypoints.flat]).all()):
                raise ValueError("its numbers must be finite, and its scale positive")
            if len(state_of(pose)) != rig.STATE_SIZE:
                raise ValueError("it has the wrong number of proportions")
        except (KeyError, TypeError, ValueError) as error:
            raise ValueError(f"not a stored hand pose: {error!r}") from error
        return pose


def checked_points(fixed: Mapping[int, Point]) -> dict[int, Point]:
    if not isinstance(fixed, Mapping):
        raise ValueError(f"fixed points must map keypoint indices to (row, column), not {fixed!r}")
    points = {}
    for index, point in fixed.items():
        if not isinstance(index, int | np.integer) or not 0 <= index < len(KEYPOINT_NAMES):
            raise ValueError(f"a fixed keypoint's index must be from 0 to 20, not {index!r}")
        place = np.asarray(point)
        if place.shape != (2,) or place.dtype.kind not in "uif" or not (abs(place) < 1e7).all():
            raise ValueError(f"keypoint {index} must be fixed at a (row, column), not {point!r}")
        points[int(index)] = float(place[0]), float(place[1])
    return points


def checked_side(side: Side) -> Side:
    if side not in ("left", "right"):
        raise ValueError(f"a hand's side must be 'left' or 'right', not {side!r}")
    return side


def pose_of(
    state: np.ndarray,
    keypoints: np.ndarray,
    visible: np.ndarray,
    confidence: float,
    fixed: dict[int, Point],
    side_is_fixed: bool,
) -> HandPose:
    """From a state in the image's own pixels."""
    mirror, shows_palm = state[rig.MIRROR], bool(state[rig.FACING] == rig.PALM)
    degrees = np.degrees(state[: rig.ROW])
    degrees[rig.ROLL] *= mirror
    if shows_palm:
        degrees[[rig.PITCH, rig.ROLL]] = (0, 180) - degrees[[rig.PITCH, rig.ROLL]]
    degrees[rig.YAW :] = _wrapped(degrees[rig.YAW :])
    return HandPose(
        keypoints=keypoints,
        visible=visible,
        angles=dict(zip(ANGLE_NAMES, degrees.round(6).tolist(), strict=True)),
        side="left" if (mirror < 0) != shows_palm else "right",
        shows_palm=shows_palm,
        confidence=confidence,
        fixed=fixed,
        side_is_fixed=side_is_fixed,
        origin=(float(state[rig.ROW]), float(state[rig.COLUMN])),
        scale=float(np.exp(state[rig.LOG_SCALE])),
        proportions=tuple(state[rig.FINGER_GIRTH : rig.FREE].tolist()),
    )


def state_of(pose: HandPose) -> np.ndarray:
    mirror = -1 if (pose.side == "left") != pose.shows_palm else 1
    degrees = np.array([pose.angles[name] for name in ANGLE_NAMES])
    if pose.shows_palm:
        degrees[[rig.PITCH, rig.ROLL]] = _wrapped((0, 180) - degrees[[rig.PITCH, rig.ROLL]])
    degrees[rig.ROLL] *= mirror
    facing = rig.PALM if pose.shows_palm else rig.BACK
    place = *pose.origin, np.log(pose.scale)
    return np.array([*np.radians(degrees), *place, *pose.proportions, mirror, facing])


def _wrapped(degrees: np.ndarray) -> np.ndarray:
    return (degrees + 180) % 360 - 180
