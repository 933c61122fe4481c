"""From a frame's scores to its labels, by a graph cut over the pixels that are in doubt."""

import numpy as np

from napari_handshadow.compiled import compiled
from napari_handshadow.labels import PENUMBRA, folding_table
from napari_handshadow.segment.cuts import cut_pixels
from napari_handshadow.segment.full_size import enlarge_into
from napari_handshadow.segment.suggestion import Suggestion, as_confidence
from napari_handshadow.suggesters.penumbra import split_penumbra
from napari_handshadow.video.reel import Frame

#: The cut decides the pixels whose best class leads by less than this, in log-odds.
_DOUBT = 2.0
#: How much the scores count against the length of the outline.
_SCORE_WEIGHT = 4.0


@compiled
def _best(logits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's best plane, and its lead over the next."""
    choice, lead = np.zeros(logits.shape[1:], np.uint8), np.empty(logits.shape[1:], np.float32)
    for row in range(logits.shape[1]):
        for col in range(logits.shape[2]):
            first, second = logits[0, row, col], np.float32(-np.inf)
            for plane in range(1, len(logits)):
                score = logits[plane, row, col]
                second = max(second, min(first, score))
                if score > first:
                    first, choice[row, col] = score, plane
            lead[row, col] = first - second
    return choice, lead


def cut_frame(frame: Frame, logits: np.ndarray, kinds: tuple[int, ...]) -> Suggestion:
    """Labels at working size, from one plane of scores for each of ``kinds``."""
    choice, lead = _best(logits)
    pixels = np.flatnonzero(lead < _DOUBT)
    costs = -_SCORE_WEIGHT * logits.reshape(len(kinds), -1)[:, pixels].T
    choice.flat[pixels] = cut_pixels(frame.rgb, choice, pixels, costs)
    return Suggestion(np.array(kinds, np.uint8).take(choice), np.maximum(as_confidence(lead), 1))


def at_full_size(frame: Frame, small: Suggestion, classes: tuple[int, ...] | None) -> Suggestion:
    labels = small.labels
    if classes is not None:
        if PENUMBRA in classes:
            labels = split_penumbra(frame.grey, labels)
        labels = np.frombuffer(folding_table(classes), np.uint8).take(labels)
    full = np.empty(frame.full_shape, np.uint8)
    enlarge_into(full, frame, labels, np.ones(frame.shape, bool))
    return Suggestion(full, small.confidence)
