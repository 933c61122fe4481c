"""The pose engine, taking and giving poses as they are stored."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

import numpy as np

from ...labels import HAND, LIT
from ...project import Pose, Poses, ProjectError
from ...project.poses import MOST_HANDS

if TYPE_CHECKING:
    from ...pose import HandPose

Point = tuple[float, float]
WRIST, MIDDLE_KNUCKLE = 0, 9


class Fitter:
    """For one photo and its labels. Making it finds the hands; the rest is quick."""

    def __init__(self, image: np.ndarray, labels: np.ndarray) -> None:
        from ...pose import PoseFitter

        self._engine = PoseFitter(image, labels)
        self.suggested: Poses = tuple(map(_stored, self._engine.estimate()[:MOST_HANDS]))

    def moved(self, pose: Pose, point: int, place: Point, *, quick: bool = False) -> Pose:
        fixed = _fixed(pose) | {point: place}
        return _fitted(lambda: self._engine.refit(_live(pose), fixed, quick=quick), pose)

    def freed(self, pose: Pose, point: int) -> Pose:
        """The point follows the fit again, and so does its visibility."""
        pose = replace(pose, fixed=_without(pose.fixed, point), ruled=_without(pose.ruled, point))
        return _fitted(lambda: self._engine.refit(_live(pose)), pose)

    def flipped(self, pose: Pose) -> Pose:
        side: Literal["left", "right"] = "right" if pose.side == "left" else "left"
        return _fitted(lambda: self._engine.refit(_live(pose), side=side), pose)

    def added(self, wrist: Point, knuckle: Point) -> Pose:
        found = _fitted(lambda: self._engine.add({WRIST: wrist, MIDDLE_KNUCKLE: knuckle}))
        return _fitted(lambda: self._engine.refit(_live(found)))  # to the mask, if it is on one


def toggled(pose: Pose, point: int) -> Pose:
    """With the point hidden if it was visible, or the reverse, whatever later fits say."""
    visible = tuple(seen != (index == point) for index, seen in enumerate(pose.visible))
    return replace(pose, visible=visible, ruled=tuple(sorted({*pose.ruled, point})))


def is_poor(pose: Pose) -> bool:
    from ...pose.hand_pose import POOR

    return pose.confidence < POOR


def rehearse() -> None:
    """Use each of the engine's kernels, so that the first drag does not wait for one."""
    labels = np.full((64, 64), LIT, np.uint8)
    labels[30:, 20:44] = labels[8:30, 20:26] = labels[8:30, 32:38] = HAND
    fitter = Fitter(np.dstack([50 * labels] * 3), labels)
    fitter.moved(fitter.added((56, 32), (32, 32)), 8, (10, 22), quick=True)


def _fitted(fit: Callable[[], "HandPose"], before: Pose | None = None) -> Pose:
    try:
        pose = _stored(fit())
    except (ArithmeticError, AssertionError, ValueError) as error:
        raise ProjectError("No hand fits those points. Free one, or delete the pose.") from error
    if before is None:
        return pose
    visible = ((before if n in before.ruled else pose).visible[n] for n in range(len(pose.visible)))
    return replace(pose, visible=tuple(visible), ruled=before.ruled)


def _without(points: tuple[int, ...], point: int) -> tuple[int, ...]:
    return tuple(other for other in points if other != point)


def _fixed(pose: Pose) -> dict[int, Point]:
    return {point: pose.keypoints[point] for point in pose.fixed}


def _stored(pose: "HandPose") -> Pose:
    return Pose(
        keypoints=tuple(map(tuple, pose.keypoints.astype(float).round(2).tolist())),
        visible=tuple(pose.visible.tolist()),
        fixed=tuple(sorted(pose.fixed)),
        ruled=(),
        side=pose.side,
        side_is_fixed=pose.side_is_fixed,
        shows_palm=pose.shows_palm,
        confidence=round(float(pose.confidence), 3),
        angles=tuple(round(angle, 2) for angle in pose.angles.values()),
        origin=(round(pose.origin[0], 2), round(pose.origin[1], 2)),
        scale=round(pose.scale, 4),
        proportions=tuple(round(share, 4) for share in pose.proportions),
    )


def _live(pose: Pose) -> "HandPose":
    from ...pose import ANGLE_NAMES, HandPose

    changed: Mapping[str, object] = {
        "angles": dict(zip(ANGLE_NAMES, pose.angles, strict=True)),
        "fixed": [[point, *place] for point, place in _fixed(pose).items()],
    }
    return HandPose.from_dict({**vars(pose), **changed})
