"""What one frame says by itself or against the background, before any keyframe is heard."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from napari_handshadow.labels import HAND, LIT, SHADOW
from napari_handshadow.video.background import background_of, under_one_light
from napari_handshadow.video.change import change_scores
from napari_handshadow.video.hands import is_of_a_hand, study_hands
from napari_handshadow.video.lighting import relit
from napari_handshadow.video.reel import Frame, Reel
from napari_handshadow.video.steadying import Anchor, moved

#: The classes of ``Evidence.logits``.
KNOWN = (LIT, SHADOW, HAND)
_SAMPLES = 32
#: A camera is followed if it has moved in this share of the samples.
_SHAKY = 0.2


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
        # Looking beyond the stretch finds what is behind something that stays throughout it.
        around = range(max(span[0] - len(span) // 2, 0), min(span.stop + len(span) // 2, len(reel)))
        pictures = reel.sample(around, _SAMPLES)
        anchor = Anchor(pictures[len(pictures) // 2])
        move_to_sample = cache(lambda index: anchor.move_to(pictures[index]))
        has_moved = [move_to_sample(index) is not None for index in range(0, len(pictures), 4)]
        self._anchor = anchor if np.mean(has_moved) > _SHAKY else None
        usable = np.ones(pictures.shape[:3], bool)
        for index, (picture, shown) in enumerate(zip(pictures, usable, strict=True)):
            if self._anchor and (move := move_to_sample(index)) is not None:
                picture[:], shown[:] = moved(picture, cv2.invertAffineTransform(move))
        pictures = under_one_light(pictures)
        self._hands = None
        if is_of_a_hand(pictures[:: max(1, len(pictures) // 6)]):
            self._hands, taken = study_hands(pictures, reel.tick)
            usable &= ~taken
        self._background = background_of(pictures, usable, reel.tick)

    def __call__(self, frame: Frame) -> Evidence:
        move = self._anchor.move_to(frame.picture) if self._anchor else None
        behind, shown = moved(self._background, move)
        behind = relit(behind, frame.picture)
        if self._hands:
            return Evidence(*self._hands.scores(frame, behind), behind)
        cv2.copyTo(frame.picture, 1 - shown, behind)  # nothing is known to have changed there
        scores, features = change_scores(frame.picture, behind)
        return Evidence(scores[:3], features, behind)
