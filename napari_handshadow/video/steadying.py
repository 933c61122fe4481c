"""Lines up the pictures of a camera that shakes or drifts."""

import cv2
import numpy as np

_CORNERS, _FEWEST_AGREEING = 150, 12
#: A move is believed if it leaves at most this share of the difference between the pictures.
_LEFT_OVER = 0.8
_LEAST_MOVE = 0.7  # pixels


def _detail(picture: np.ndarray) -> np.ndarray:
    """Fine texture only, which a change of light leaves in place."""
    grey = cv2.GaussianBlur(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), (3, 3), 0)
    return cv2.addWeighted(grey, 3, cv2.blur(grey, (15, 15)), -3, 128)


def _warped(picture: np.ndarray, move: np.ndarray) -> np.ndarray:
    return cv2.warpAffine(picture, move, picture.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


class Anchor:
    """A picture that others are lined up with."""

    def __init__(self, picture: np.ndarray) -> None:
        self._detail = _detail(picture)
        spacing = max(1.0, self._detail.size**0.5 / 20)
        self._corners = cv2.goodFeaturesToTrack(self._detail, _CORNERS, 0.002, spacing)

    def move_to(self, picture: np.ndarray) -> np.ndarray | None:
        """The affine map from the anchor to ``picture``, or None if the camera has not moved."""
        if self._corners is None or len(self._corners) < _FEWEST_AGREEING:
            return None
        detail, corners = _detail(picture), self._corners
        there = cv2.calcOpticalFlowPyrLK(
            self._detail, detail, corners, corners.copy(), winSize=(13, 13)
        )[0]
        move, agreeing = cv2.estimateAffine2D(corners, there, ransacReprojThreshold=1, maxIters=300)
        if move is None or agreeing.sum() < _FEWEST_AGREEING:
            return None
        if np.abs(cv2.transform(corners, move) - corners).max() < _LEAST_MOVE:
            return None
        # Most of the picture has to gain: before a plain wall, the corners are all on the hand.
        before, after = (
            np.median(cv2.blur(cv2.absdiff(view, detail), (5, 5))[::3, ::3])
            for view in (self._detail, _warped(self._detail, move))
        )
        return move if after < _LEFT_OVER * before else None


def moved(picture: np.ndarray, move: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """The picture after ``move``, and where it still has something to show."""
    shown = np.ones(picture.shape[:2], np.uint8)
    if move is None:
        return picture, shown
    return _warped(picture, move), cv2.warpAffine(shown, move, shown.shape[::-1])
