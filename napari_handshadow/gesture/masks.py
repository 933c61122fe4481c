"""Shadow-free hand masks for a clip, at video rate."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import cv2
import numpy as np
from scipy.special import expit

from napari_handshadow.labels import HAND
from napari_handshadow.regions.checks import checked_ids
from napari_handshadow.regions.photo import Photo, resized, scaled_shape
from napari_handshadow.suggesters.network import run_network
from napari_handshadow.suggesters.skin_colours import SkinColours, colour_bins

#: A frame's labels or boolean hand mask by its index, or None to have the hand found.
Labels = Callable[[int], np.ndarray | None]

_VIEW_PIXELS, _NETWORK_SIDE = 75_000, 192
#: Frames are taken in blocks, so that the first ones gain from the colours of those after them.
_BLOCK, _KEPT_PER_BLOCK = 24, 0.6
_GREY_BIAS, _NETWORK_WEIGHT = 2.5, 0.3


@dataclass(frozen=True, eq=False)
class View:
    """A frame at the size at which it is measured."""

    rgb: np.ndarray  # (h, w, 3) uint8
    belief: np.ndarray  # (h, w): the network's probability of hand, or the given mask
    is_given: bool
    full_shape: tuple[int, int]


def hand_masks(
    frames: Iterable[np.ndarray], labels: Labels | None, tick: Callable[[], None]
) -> Iterator[tuple[View, np.ndarray]]:
    """Each frame's view, and its uint8 mask of everything that may be a hand."""
    numbered = enumerate(frames)
    colours = SkinColours()
    while True:
        block = []
        colours.fade(_KEPT_PER_BLOCK)
        for index, frame in islice(numbered, _BLOCK):
            tick()
            view = _view(frame, labels(index) if labels else None, mirrored=index % 2 == 1)
            bins = colour_bins(view.rgb)
            colours.add(bins, view.belief)
            block.append((view, bins))
        if not block:
            return
        colour_odds, weight = colours.odds(), _NETWORK_WEIGHT
        if colours.are_grey:  # brightness alone says little
            colour_odds, weight = colour_odds / 2 + _GREY_BIAS, 1.0
        for view, bins in block:
            yield view, _mask(view, colour_odds[bins], weight)


def _view(frame: np.ndarray, labels: np.ndarray | None, mirrored: bool) -> View:
    photo = Photo(_thinned(np.asarray(frame)))
    full_shape = np.shape(frame)[0], np.shape(frame)[1]
    shape = scaled_shape(full_shape, min(_VIEW_PIXELS, 4 * full_shape[0] * full_shape[1]))
    rgb = cv2.convertScaleAbs(photo.rgb, alpha=255)
    rgb = cv2.resize(rgb, shape[::-1], interpolation=cv2.INTER_LINEAR)
    if labels is not None:
        is_hand = np.asarray(labels)
        if is_hand.dtype == bool:
            is_hand = is_hand * np.uint8(HAND)
        is_hand = checked_ids(is_hand, full_shape, "a frame's labels", 255) == HAND
        belief = resized(_thinned(is_hand) * np.uint8(255), shape) / np.float32(255)
    elif np.ptp(rgb) == 0:  # a network would still guess where a hand tends to be
        belief = np.zeros(shape, np.float32)
    else:
        lit, shadow, hand = cv2.split(run_network("hand", photo, _NETWORK_SIDE, mirrored)[0])
        belief = cv2.resize(expit(hand - np.maximum(lit, shadow)), shape[::-1])
    return View(rgb, belief, labels is not None, full_shape)


def _thinned(frame: np.ndarray) -> np.ndarray:
    """Every few pixels of a large frame: averaging them all would take longer than the rest."""
    if frame.ndim < 2:
        return frame
    step = max(1, int((frame.shape[0] * frame.shape[1] / (1.5 * _VIEW_PIXELS)) ** 0.5))
    return frame[step // 2 :: step, step // 2 :: step]


def _mask(view: View, colour_odds: np.ndarray, network_weight: float) -> np.ndarray:
    if view.is_given:
        return (view.belief >= 0.5).view(np.uint8)
    network_odds = np.log((view.belief + 0.02) / (1.02 - view.belief))
    odds = colour_odds + network_weight * network_odds
    return (cv2.GaussianBlur(odds, (5, 5), 1) > 0).view(np.uint8)
