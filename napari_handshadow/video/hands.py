"""Clips of a hand, which may never leave the view, and so has to be known by its looks."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.special import expit

from napari_handshadow.regions.photo import Photo, resized, scaled_shape
from napari_handshadow.suggesters.network import run_network
from napari_handshadow.suggesters.skin_colours import SkinColours, colour_bins
from napari_handshadow.video.change import change_scores
from napari_handshadow.video.reel import Frame

#: The sides of the networks' views: for a glance at a sample, and for labelling a frame.
_GLANCE, _SHADOW_GLANCE, _LOOK = 192, 128, 224
#: A hand's shadow is soft, so a small view serves, and leaves time for the hand network.
_SHADOW_PIXELS = 30_000
#: A hand that matters covers this share of the picture, and makes this share of what changes.
_LEAST_AREA, _LEAST_OF_CHANGE = 0.005, 0.2
_CHANGED = 30  # of 255
#: The most that the network, and the comparison with the background, may say, in log-odds.
_NETWORK_SAY, _CHANGE_SAY = 4.0, 2.5
_AROUND = np.ones((5, 5), np.uint8)


def _looks(photo: Photo, side: int, mirrored: bool = False) -> tuple[np.ndarray, ...]:
    """The log-odds of hand and of shadow at working size, and the network's features."""
    scores, features = run_network("hand", photo, side, mirrored)
    lit, shadow, hand = cv2.split(scores)
    odds = (resized(plane, photo.shape) for plane in (hand - np.maximum(lit, shadow), shadow - lit))
    return *odds, np.moveaxis(features, 2, 0)


def _widened(mask: np.ndarray) -> np.ndarray:
    return cv2.dilate(mask.view(np.uint8), _AROUND) > 0


def is_of_a_hand(pictures: np.ndarray) -> bool:
    """Whether a hand is much of what differs between these pictures, which are lined up."""
    hands = np.array([_looks(Photo(picture), _LOOK)[0] > 1 for picture in pictures])
    near = np.array([_widened(hand) for hand in hands])
    other = np.roll(np.arange(len(pictures)), len(pictures) // 2)
    changed = np.abs(pictures.astype(np.int16) - pictures[other]).max(axis=3) > _CHANGED
    explained = (changed & (near | near[other])).sum()
    return bool(hands.mean() > _LEAST_AREA and explained >= _LEAST_OF_CHANGE * changed.sum())


@dataclass(frozen=True, eq=False)
class Hands:
    """What one clip's hands look like."""

    colour_odds: np.ndarray

    def scores(self, frame: Frame, behind: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Of lit, shadow and hand, and the network's features. A sleeve is lit, as on photos."""
        view = scaled_shape(frame.shape, min(_SHADOW_PIXELS, frame.shape[0] * frame.shape[1]))
        lit, shaded, covered, _ = change_scores(
            resized(frame.picture, view), resized(behind, view)
        )[0]
        changed = resized(np.maximum(shaded, covered) - lit, frame.shape)
        covered = resized(covered - np.maximum(lit, shaded), frame.shape)
        hand, shadowy, features = _looks(frame, _LOOK)
        hand = np.clip(hand, -_NETWORK_SAY, _NETWORK_SAY) + self.skin(frame.picture)
        hand += np.clip(covered, -2 * _CHANGE_SAY, _CHANGE_SAY)
        shadow = np.minimum(
            changed, np.maximum(shadowy, -_CHANGE_SAY) - np.minimum(covered, _CHANGE_SAY)
        )
        return np.stack([-np.maximum(shadow, 0), np.minimum(shadow, 0), hand]), features

    def skin(self, picture: np.ndarray) -> np.ndarray:
        return cv2.GaussianBlur(self.colour_odds.take(colour_bins(picture)), (3, 3), 0)


def study_hands(pictures: np.ndarray, tick: Callable[[], object]) -> tuple[Hands, np.ndarray]:
    """Also gives where each picture shows, or nearly shows, a hand or a shadow."""
    colours, taken = SkinColours(), np.empty(pictures.shape[:3], bool)
    for index, picture in enumerate(pictures):
        tick()
        photo = Photo(picture)
        # Each size and each way round misses other parts.
        hand, shadow, _ = _looks(photo, (_GLANCE, _LOOK)[2 * index // len(taken)], index % 2 == 1)
        colours.add(colour_bins(picture), expit(hand))
        lit, any_shadow = cv2.split(run_network("shadow", photo, _SHADOW_GLANCE)[0])
        taken[index] = np.max([hand, shadow, resized(any_shadow - lit, photo.shape)], axis=0) > -1
    hands = Hands(colours.odds() * (not colours.are_grey))
    for picture, part in zip(pictures, taken, strict=True):
        part[:] = _widened(part | (hands.skin(picture) > 0.5))
    return hands, taken
