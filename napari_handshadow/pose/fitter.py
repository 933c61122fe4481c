"""Poses of a photo's hands, and their refitting around the points that the user has fixed."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..labels import IGNORE, LAST_CLASS
from ..regions.checks import checked_ids, checked_image
from .finding import Finder, Hand, judged
from .hand_pose import HandPose, Point, Side, checked_points, checked_side, pose_of, state_of
from .search import Fit, Target, follow, search
from .silhouette import Silhouette
from .verdict import in_view

Fixed = Mapping[int, Point]


def estimate_poses(
    image: np.ndarray, labels: np.ndarray | None, fixed: Fixed | Sequence[Fixed] | None = None
) -> list[HandPose]:
    """One pose for each hand, best first.

    In ``labels``, 4 is hand, and ignore or a class from 5 up may hide part of it. With None, or
    nothing but ignore, hands are looked for in the photo alone.

    ``fixed`` maps keypoint indices to a (row, column). Those points come back exactly, in the hand
    nearest to them, whose pose is fitted around them. A list of such mappings fixes several hands.
    """
    return PoseFitter(image, labels).estimate(fixed)


class PoseFitter:
    """Keeps what it finds in one photo, so that refits are quick. Its inputs must not change."""

    def __init__(self, image: np.ndarray, labels: np.ndarray | None) -> None:
        image = np.asarray(image)
        if image.ndim in (2, 3) and image.size and image.shape[2:] in ((), (1,), (3,)):
            checked_image(image[:1, :1])  # a large photo is converted only where the hands are
        else:
            checked_image(image)
        self._shape = image.shape[:2]
        if labels is not None:
            labels = checked_ids(labels, self._shape, "labels", LAST_CLASS)
        self._finder, self._labels = Finder(image), labels

    @cached_property
    def _hands(self) -> list[Hand]:
        if self._labels is None or self._labels.max() == IGNORE:
            return self._finder.unaided()
        return self._finder.in_labels(self._labels)

    def estimate(self, fixed: Fixed | Sequence[Fixed] | None = None) -> list[HandPose]:
        """As ``estimate_poses``. Fixed points beyond the hands found make a hand of their own."""
        mappings = fixed if isinstance(fixed, Sequence) else [] if fixed is None else [fixed]
        groups = [points for points in map(checked_points, mappings) if points]
        apart = [[_distance(points, hand) for hand in self._hands] for points in groups]
        pairs = linear_sum_assignment(np.reshape(apart, (len(groups), len(self._hands))))
        owners = dict(zip(*pairs, strict=True))
        poses = [
            self._pose(hand, {}, None)
            for index, hand in enumerate(self._hands)
            if index not in owners.values()
        ]
        for group, points in enumerate(groups):
            if group in owners:
                hand = self._hands[owners[group]]
                poses.append(self._fitted(hand.target, hand.state, points, None))
            else:
                poses.append(self.add(points))
        return sorted(poses, key=lambda pose: -pose.confidence)

    def add(self, fixed: Fixed) -> HandPose:
        """A hand that was not found, from its fixed points and the photo's edges."""
        if not (points := checked_points(fixed)):
            raise ValueError("a new hand needs at least one fixed point")
        return self._fitted(self._blank(_places(points)), None, points, None)

    def refit(
        self,
        pose: HandPose,
        fixed: Fixed | None = None,
        *,
        side: Side | None = None,
        quick: bool = False,
    ) -> HandPose:
        """``pose``, fitted anew to the hand that it lies on.

        ``fixed`` replaces the pose's own fixed points, and ``side`` stays through later refits.
        ``quick`` only bends the pose as it is, which follows a drag smoothly. Otherwise all
        prototypes compete with it, so it may jump to another shape or the other side.
        """
        points = pose.fixed if fixed is None else checked_points(fixed)
        side = pose.side if side is None and pose.side_is_fixed else side and checked_side(side)
        hand = self._under(pose)
        target = hand.target if hand else self._blank(pose.keypoints)
        if not quick:
            return self._fitted(target, state_of(pose), points, side)
        start = Fit.of(target.silhouette.window.state_from_image(state_of(pose)))
        start.agreement, start.clarity = (hand.fit.agreement, hand.fit.clarity) if hand else (0, 0)
        fit = follow(target, start, _pins(points, target), side)
        return self._pose(judged(target, fit), points, side)

    def _under(self, pose: HandPose) -> Hand | None:
        def overlap(hand: Hand) -> float:
            return hand.covers(pose.keypoints) + hand.target.silhouette.holds(pose.keypoints).mean()

        return max((hand for hand in self._hands if overlap(hand)), key=overlap, default=None)

    def _blank(self, points: np.ndarray) -> Target:
        size = max(np.ptp(points, axis=0).max(), min(self._shape) / 3)
        return self._finder.target(Silhouette.blank(points.mean(axis=0), size))

    def _fitted(
        self, target: Target, state: np.ndarray | None, points: dict[int, Point], side: Side | None
    ) -> HandPose:
        window = target.silhouette.window
        start = None if state is None else Fit.of(window.state_from_image(state))
        fit = search(target, _pins(points, target), side, start)
        assert fit, "a start or a pin always gives a fit"
        return self._pose(judged(target, fit), points, side)

    def _pose(self, hand: Hand, points: dict[int, Point], side: Side | None) -> HandPose:
        silhouette, keypoints = hand.target.silhouette, hand.keypoints.copy()
        keypoints[list(points)] = _places(points)
        visible = in_view(hand.fit.state, silhouette.window.from_image(keypoints), silhouette)
        visible &= ((keypoints >= -0.5) & (keypoints <= np.array(self._shape) - 0.5)).all(axis=1)
        confidence = 1 - (1 - hand.confidence) * (1 - len(points) / len(keypoints))
        return pose_of(hand.state, keypoints, visible, confidence, points, side is not None)


def _places(points: dict[int, Point]) -> np.ndarray:
    return np.reshape(list(points.values()), (-1, 2))


def _pins(points: dict[int, Point], target: Target) -> np.ndarray:
    return np.c_[list(points), target.silhouette.window.from_image(_places(points))]


def _distance(points: dict[int, Point], hand: Hand) -> float:
    """To any of the hand's keypoints, since the user may be saying that it has them mixed up."""
    return np.linalg.norm(_places(points)[:, None] - hand.keypoints, axis=2).min(axis=1).mean()
