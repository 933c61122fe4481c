"""A hand's pose as it is stored: plain values, which compare and need none of the engine."""

from dataclasses import dataclass
from typing import Any, Literal

KEYPOINTS, _ANGLES, _PROPORTIONS = 21, 25, 7
MOST_HANDS = 32
_FURTHEST = 1e6


@dataclass(frozen=True)
class Pose:
    """The fields are those of `pose.HandPose`. Making one with values that fit no hand raises."""

    #: Rows and columns, in MediaPipe's order.
    keypoints: tuple[tuple[float, float], ...]
    visible: tuple[bool, ...]
    #: The keypoints that the user has placed, and those that the user has called hidden or visible.
    fixed: tuple[int, ...]
    ruled: tuple[int, ...]
    side: Literal["left", "right"]
    side_is_fixed: bool
    shows_palm: bool
    confidence: float
    #: Degrees, in the order of `pose.ANGLE_NAMES`.
    angles: tuple[float, ...]
    origin: tuple[float, float]
    scale: float
    proportions: tuple[float, ...]

    def __post_init__(self) -> None:
        points, flags = (*self.keypoints, self.origin), (self.side_is_fixed, self.shows_palm)
        is_sound = (
            len(self.keypoints) == len(self.visible) == KEYPOINTS
            and all(_are_numbers(point, 2, -_FURTHEST, _FURTHEST) for point in points)
            and all(type(flag) is bool for flag in (*self.visible, *flags))
            and all(type(n) is int and 0 <= n < KEYPOINTS for n in self.fixed + self.ruled)
            and self.side in ("left", "right")
            and _are_numbers((self.confidence,), 1, 0, 1)
            and _are_numbers(self.angles, _ANGLES, -360, 360)
            and _are_numbers((self.scale,), 1, 1 / _FURTHEST, _FURTHEST)
            and _are_numbers(self.proportions, _PROPORTIONS, -10, 10)
        )
        if not is_sound:
            raise ValueError("these values are not a hand's pose")

    @property
    def is_corrected(self) -> bool:
        return bool(self.fixed or self.ruled or self.side_is_fixed)


Poses = tuple[Pose, ...]


def read_poses(stored: Any) -> Poses | None:
    """From what JSON made of them. Damage raises `AttributeError`, `TypeError` or `ValueError`."""
    if stored is None:
        return None
    if not isinstance(stored, list | tuple) or len(stored) > MOST_HANDS:
        raise ValueError(f"poses are a list of at most {MOST_HANDS}")
    return tuple(Pose(**{name: _frozen(value) for name, value in one.items()}) for one in stored)


def _frozen(value: Any) -> Any:
    if not isinstance(value, list):
        return value
    return tuple(tuple(part) if isinstance(part, list) else part for part in value)


def _are_numbers(values: tuple[float, ...], count: int, least: float, most: float) -> bool:
    return len(values) == count and all(
        type(value) in (int, float) and least <= value <= most for value in values
    )
