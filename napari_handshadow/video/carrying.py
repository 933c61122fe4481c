"""Carries a keyframe's labels to the frames around it, along the optical flow."""

import cv2
import numpy as np

from napari_handshadow.regions.photo import resized
from napari_handshadow.video.keyframes import Keyframe
from napari_handshadow.video.reel import Frame

#: A keyframe's say halves over this many frames, and ends at ``REACH``.
_HALF_LIFE, REACH = 60, 150
#: The lead, in log-odds, that a carried label gets beyond whatever made it lose in its own frame.
_LEAD = 3.0
#: The colour difference, out of 255, at which two places stop looking like the same thing.
_UNLIKE = 12.0
_NOISE = 0.05  # of that difference, squared
_FLOW_SIDE = 32  # the flow needs pictures at least this large


def _grey(picture: np.ndarray) -> np.ndarray:
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    margins = 0, max(_FLOW_SIDE - len(grey), 0), 0, max(_FLOW_SIDE - grey.shape[1], 0)
    return cv2.copyMakeBorder(grey, *margins, cv2.BORDER_REPLICATE)


def _flow(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    solver = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    solver.setFinestScale(1)
    solver.setVariationalRefinementIterations(2)
    return solver.calc(start, end, None)  # type: ignore[call-overload]


def _fetched(picture: np.ndarray, origins: np.ndarray) -> np.ndarray:
    return cv2.remap(
        picture, origins[..., 0], origins[..., 1], cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
    )


def _unlike(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    gaps = cv2.transform(cv2.absdiff(one, other), np.full((1, 3), 1 / 3)) / np.float32(_UNLIKE)
    return cv2.blur(np.square(gaps), (3, 3))


class Carrier:
    """The flow runs straight from each frame to the keyframe, so nothing drifts, and any frame
    can be asked for in any order."""

    def __init__(self, keyframe: Keyframe, logits: np.ndarray, meanings: np.ndarray) -> None:
        self._picture = keyframe.frame.half
        self._grey = _grey(self._picture)
        shape = keyframe.labels.shape
        scores, meant = np.stack([resized(p, shape) for p in logits]), meanings[:, keyframe.labels]
        behind = scores.max(axis=0) - np.where(meant > 0, scores, scores.min(axis=0)).max(axis=0)
        self._votes = [cv2.blur(plane * (_LEAD + 1.5 * behind), (3, 3)) for plane in meant]
        self._grid = np.dstack([*np.indices(shape, np.float32)[::-1]])

    def add_to(self, logits: np.ndarray, frame: Frame, gap: int) -> None:
        rows, cols = self._grid.shape[:2]
        flowed = self._grid + _flow(_grey(frame.half), self._grey)[:rows, :cols]
        moving, still = (
            _unlike(p, frame.half) for p in (_fetched(self._picture, flowed), self._picture)
        )
        # The flow drags plain ground along with whatever passes over it.
        has_moved = moving + _NOISE < still
        origins = np.where(has_moved[..., None], flowed, self._grid)
        trust = np.exp(-np.where(has_moved, moving, still)) * np.float32(0.5 ** (gap / _HALF_LIFE))
        for plane, votes in zip(logits, self._votes, strict=True):
            plane += resized(_fetched(votes, origins) * trust, frame.shape)
