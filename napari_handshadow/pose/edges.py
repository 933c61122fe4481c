"""The photo's edges against the model's rims: its silhouette, and fingers in front of the rest."""

import cv2
import numpy as np

from ..compiled import compiled
from .rig import CAPSULES, ENDS, FIRST_OF_FINGERS, RIM_POINTS, THUMB_ROOT, foot, rim_point
from .silhouette import UNIT, Silhouette

_USUAL_VALLEYS = 0.036  # between a palm's and a back's
_FAINT = 0.03  # the step in log brightness, per pixel, of an edge that is half clear


def shading(grey: np.ndarray, silhouette: Silhouette) -> np.ndarray:
    """Log brightness against the hand's own, so that exposure and skin tone do not matter."""
    level = cv2.mean(grey, silhouette.hand.view(np.uint8))[0]
    return cv2.log(grey / np.float32(level or 1) + np.float32(0.15))


def palm_odds(shade: np.ndarray, silhouette: Silhouette, keypoints: np.ndarray) -> float:
    """The log odds of a palm, which has dark creases, against a back, which is smooth."""
    palm = np.zeros(shade.shape, np.uint8)
    corners = keypoints[[0, 1, 5, 9, 13, 17], ::-1].clip(0, shade.shape[::-1]).astype(np.int32)
    cv2.fillConvexPoly(palm, cv2.convexHull(corners), 1)
    palm &= silhouette.depth > 0.6 * UNIT
    if not palm.any():
        return 0.0
    left, top, width, height = cv2.boundingRect(palm)
    box = np.s_[max(top - 6, 0) : top + height + 6, max(left - 6, 0) : left + width + 6]
    smooth = cv2.GaussianBlur(shade[box], (0, 0), 1.8)
    down, right, both = (
        cv2.Sobel(smooth, -1, *orders)[palm[box] > 0] for orders in ((0, 2), (2, 0), (1, 1))
    )
    valleys = np.maximum(down + right + np.hypot(down - right, 2 * both), 0).mean()
    return float(np.clip(3.5 * np.log(valleys / _USUAL_VALLEYS + 1e-3), -4, 4))


def edge_field(shade: np.ndarray, silhouette: Silhouette, trust_outline: bool) -> np.ndarray:
    """(H, W, 3): the cosine and sine of twice each edge's normal, times its clarity up to 1, and
    whether the pixel counts. With ``trust_outline`` those along the labels' contour do not."""
    down, right = (cv2.Sobel(shade, -1, dx, 1 - dx, scale=1 / 8) for dx in (0, 1))
    counts = silhouette.depth > 0.45 * UNIT if trust_outline else ~silhouette.hidden
    down, right = down * counts, right * counts
    downs, rights, both = (
        cv2.GaussianBlur(product, (7, 7), 1.3)
        for product in (down * down, right * right, down * right)
    )
    energy = downs + rights + np.float32(_FAINT**2)
    return cv2.merge([(downs - rights) / energy, 2 * both / energy, counts.astype(np.float32)])


@compiled
def front_height(nodes: np.ndarray, radii: np.ndarray, row: float, col: float) -> float:
    """Of the hand's surface at a pixel."""
    highest = -np.inf
    for capsule in range(CAPSULES):
        along, u, v = foot(nodes, capsule, row, col)
        radius = radii[capsule, 0] + along * (radii[capsule, 1] - radii[capsule, 0])
        if u * u + v * v < 0.8 * radius * radius:
            near, far = nodes[ENDS[capsule, 0], 2], nodes[ENDS[capsule, 1], 2]
            axis = near + along * (far - near)
            highest = max(highest, axis + np.sqrt(radius * radius - u * u - v * v))
    return highest


@compiled
def match_rims(nodes: np.ndarray, radii: np.ndarray, field: np.ndarray) -> np.ndarray:
    """For each point in view on a finger's rim, (n, 5): its capsule; the row and column of the
    clearest parallel edge nearby, and that edge's clarity; the clarity at the point itself."""
    found, count = np.empty((CAPSULES * RIM_POINTS, 5)), 0
    for capsule in range(CAPSULES):
        if capsule < FIRST_OF_FINGERS and capsule != THUMB_ROOT:
            continue
        near, far = nodes[ENDS[capsule, 0], 2], nodes[ENDS[capsule, 1], 2]
        for point in range(RIM_POINTS):
            along, row, col, u, v = rim_point(nodes, radii, capsule, point)
            if not (4 <= row < field.shape[0] - 5 and 4 <= col < field.shape[1] - 5):
                continue
            if not field[int(row + 0.5), int(col + 0.5), 2]:
                continue
            if front_height(nodes, radii, row, col) > near + along * (far - near):
                continue
            found[count, 0], found[count, 3] = capsule, -np.inf
            for step in range(-3, 4):
                r, c = int(row + step * u + 0.5), int(col + step * v + 0.5)
                clarity = field[r, c, 0] * (u * u - v * v) + field[r, c, 1] * 2 * u * v
                if step == 0:
                    found[count, 4] = clarity
                clarity -= 0.02 * step * step
                if clarity > found[count, 3]:
                    found[count, 1], found[count, 2] = row + step * u, col + step * v
                    found[count, 3] = clarity
            count += 1
    return found[:count]
