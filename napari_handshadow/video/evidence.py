"""What one frame says by itself or against the background, before any keyframe is heard."""

from dataclasses import dataclass

import cv2
import numpy as np

from napari_handshadow.labels import HAND, LIT, SHADOW
from napari_handshadow.regions.photo import resized, scaled_shape
from napari_handshadow.video import hands
from napari_handshadow.video.background import background_of, under_one_light
from napari_handshadow.video.change import change_scores
from napari_handshadow.video.lighting import relit
from napari_handshadow.video.reel import Frame, Reel
from napari_handshadow.video.steadying import Anchor, moved

#: The classes of ``Evidence.logits``.
KNOWN = (LIT, SHADOW, HAND)
_SAMPLES = 32
#: A camera is followed if it has moved in this share of the samples.
_SHAKY = 0.2
#: How far the comparison with the background may sway what the hand network sees, in log-odds.
_SWAY = 3.0
#: How much a shadow's looks count against the comparison, in telling it from a sleeve.
_LOOKS = 0.7
#: A hand's shadow is soft, so a small view serves, and leaves time for the hand network.
_SHADOW_PIXELS = 30_000


@dataclass(frozen=True, eq=False)
class Evidence:
    #: (3, H, W) at working size.
    logits: np.ndarray
    #: (k, h, w): what the network made of the frame.
    features: np.ndarray
    #: The picture that the frame was compared with.
    background: np.ndarray


class Observer:
    """Studies a stretch of a clip, and then gives the evidence of any frame."""

    def __init__(self, reel: Reel, span: range) -> None:
        pictures = reel.sample(span, _SAMPLES)
        anchor = Anchor(pictures[len(pictures) // 2])
        moves = [anchor.move_to(picture) for picture in pictures[::4]]
        self._anchor = anchor if np.mean([move is not None for move in moves]) > _SHAKY else None
        usable = np.ones(pictures.shape[:3], bool)
        for picture, shown in zip(pictures, usable, strict=True):
            if (move := self._move_to(picture)) is not None:
                picture[:], shown[:] = moved(picture, cv2.invertAffineTransform(move))
        pictures = under_one_light(pictures)
        self._is_of_a_hand = hands.is_of_a_hand(pictures[:: max(1, len(pictures) // 6)])
        if self._is_of_a_hand:
            for picture, shown in zip(pictures, usable, strict=True):
                reel.tick()
                shown &= ~hands.hand_or_shadow(picture)
        self._background = background_of(pictures, usable, reel.tick)

    def __call__(self, frame: Frame) -> Evidence:
        behind, shown = moved(self._background, self._move_to(frame.picture))
        behind = relit(behind, frame.picture)
        cv2.copyTo(frame.picture, 1 - shown, behind)  # nothing is known to have changed there
        if self._is_of_a_hand:
            return _of_a_hand(frame, behind)
        scores, features = change_scores(frame.picture, behind)
        return Evidence(scores[:3], features, behind)

    def _move_to(self, picture: np.ndarray) -> np.ndarray | None:
        return self._anchor.move_to(picture) if self._anchor else None


def _of_a_hand(frame: Frame, behind: np.ndarray) -> Evidence:
    """The hand by its looks and its shadow by the change. A sleeve is neither, as on photos."""
    view = scaled_shape(frame.shape, min(_SHADOW_PIXELS, frame.shape[0] * frame.shape[1]))
    change = change_scores(resized(frame.picture, view), resized(behind, view))[0]
    looks, features = hands.hand_scores(frame)
    lit, shaded, covered = change[:3]
    planes = (
        looks[2] - np.maximum(looks[0], looks[1]),
        looks[1] - looks[0],
        covered - np.maximum(lit, shaded),
        np.maximum(shaded, covered) - lit,
    )
    hand, shadowy, covered, changed = (resized(plane, frame.shape) for plane in planes)
    hand += np.clip(covered, -_SWAY, _SWAY / 2)
    shadow = np.minimum(changed, _LOOKS * shadowy - covered)
    logits = np.stack([-np.maximum(shadow, 0), np.minimum(shadow, 0), hand])
    return Evidence(logits, features, behind)
