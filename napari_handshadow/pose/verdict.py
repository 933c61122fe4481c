"""How far a fit can be trusted, and which of its keypoints can be seen."""

import cv2
import numpy as np

from ..hand_model.shape import RADII
from . import rig
from .edges import front_height
from .search import Fit
from .silhouette import Silhouette

#: Log odds per unit of each of ``_signs``, then the constant. From a logistic regression on
#: rendered hands with damaged masks, and on shapes that are no hands.
_ODDS = np.array([-3.2, -2.7, 3.0, 1.25, 1.0, -0.9, -7.2])
#: Centimetres of flesh over each keypoint, beyond which it is another part's.
_OWN_FLESH = np.r_[2.4, (RADII + np.array([1.1, 0.7, 0.7, 0.7])).ravel()]


def _signs(fit: Fit, silhouette: Silhouette) -> np.ndarray:
    """What tells good fits from bad: the contour's misfit, the prior's strain, agreement among
    fits, the gaps between fingers and the edges that the fit explains, and too few pixels."""
    outline, (nodes, radii, _) = silhouette.outline, rig.project(fit.state)
    scale = np.exp(fit.state[rig.LOG_SCALE])
    gaps = np.abs(rig.nearest_capsules(nodes, radii, outline.rows, outline.cols)[0]) / scale
    wrist = nodes[rig.WRIST_JOINT, :2]
    offsets = np.c_[outline.rows, outline.cols] - wrist
    ahead = offsets @ (nodes[9, :2] - wrist) > 0
    near = np.hypot(*offsets.T) < 20 * scale
    lengths = outline.lengths / scale * np.where(ahead, near, near * outline.thinness)
    misfit = (lengths @ np.minimum(gaps, 1) + 1) / (lengths.sum() + 1)
    points = np.c_[outline.rows, outline.cols][ahead & near & (gaps < 0.35)]
    return np.array(
        [
            np.log(misfit),
            np.log1p(fit.strain),
            fit.agreement,
            np.log1p(_hollowness(points / scale)),
            np.log1p(fit.clarity),
            max(np.log(2.5 / (scale * silhouette.window.step)), 0),
        ]
    )


def _hollowness(points: np.ndarray) -> float:
    """How deep within their hull points lie, in sum. Any lump can pass for a hand without gaps."""
    if len(points) < 3:
        return 0
    hull = cv2.convexHull(points.astype(np.float32))
    return sum(max(cv2.pointPolygonTest(hull, point, True) - 0.2, 0) for point in points.tolist())


def confidence(fit: Fit, silhouette: Silhouette) -> float:
    odds = _ODDS[:-1] @ _signs(fit, silhouette) + _ODDS[-1]
    return float(0.5 + 0.5 * np.tanh(odds / 2))


def in_view(state: np.ndarray, keypoints: np.ndarray, silhouette: Silhouette) -> np.ndarray:
    """Which keypoints are neither behind the hand itself, nor where the labels show no hand."""
    nodes, radii, _ = rig.project(state)
    scale = np.exp(state[rig.LOG_SCALE])
    cover = np.array([front_height(nodes, radii, row, col) - up for row, col, up in nodes[:21]])
    in_front = cover < _OWN_FLESH * scale * (1 + max(state[rig.FINGER_GIRTH], 0))
    if not silhouette.hand.any():
        return in_front
    at = silhouette.pixels(keypoints)
    return in_front & ~silhouette.hidden[at] & (silhouette.distance[at] < 0.5 * scale)
