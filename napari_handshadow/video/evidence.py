"""What one frame says by itself or against the background, before any keyframe is heard."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from napari_handshadow.labels import HAND, LIT, SHADOW
from napari_handshadow.video.background import background_of
from napari_handshadow.video.change import change_scores
from napari_handshadow.video.lighting import relit
from napari_handshadow.video.reel import Frame, Reel

#: The classes of ``Evidence.logits``.
KNOWN = (LIT, SHADOW, HAND)
_SAMPLES = 32


@dataclass(frozen=True, eq=False)
class Evidence:
    #: (3, H, W) at working size.
    logits: np.ndarray
    #: (k, h, w): what the network made of the frame.
    features: np.ndarray
    #: The picture that the frame was compared with, if any.
    background: np.ndarray | None = None


Observer = Callable[[Frame], Evidence]


def observer_for(reel: Reel, span: range) -> Observer:
    background = background_of(reel.sample(span, _SAMPLES), reel.tick)

    def observe(frame: Frame) -> Evidence:
        behind = relit(background, frame.picture)
        scores, features = change_scores(frame.picture, behind)
        return Evidence(scores[:3], features, behind)

    return observe
