"""Clips of a hand, which may never leave the view, and so has to be known by its looks."""

import cv2
import numpy as np
from scipy.special import softmax

from napari_handshadow.regions.photo import Photo, resized
from napari_handshadow.suggesters.network import run_network

#: The sides of the networks' views: for a glance at a sample, and for labelling a frame.
_GLANCE, _SHADOW_GLANCE, _LOOK = 192, 128, 224
#: A hand that matters covers this share of the picture, and makes this share of what changes.
_LEAST_AREA, _LEAST_OF_CHANGE = 0.005, 0.25
_CHANGED = 30  # of 255
_AROUND = np.ones((5, 5), np.uint8)


def hand_scores(photo: Photo, side: int = _LOOK) -> tuple[np.ndarray, np.ndarray]:
    """Scores of lit, shadow and hand, and the network's features, planes first."""
    scores, features = (np.moveaxis(output, 2, 0) for output in run_network("hand", photo, side))
    return scores, features


def hand_or_shadow(picture: np.ndarray) -> np.ndarray:
    """Where a picture shows, or nearly shows, a hand or a shadow."""
    photo = Photo(picture)
    _, shadow, hand = softmax(hand_scores(photo, _GLANCE)[0], axis=0)
    any_shadow = softmax(run_network("shadow", photo, _SHADOW_GLANCE)[0], axis=2)[..., 1]
    doubtful = (
        resized(hand + np.maximum(shadow, resized(any_shadow, hand.shape)), picture.shape) > 0.25
    )
    return cv2.dilate(doubtful.view(np.uint8), _AROUND) > 0


def is_of_a_hand(pictures: np.ndarray) -> bool:
    """Whether a hand is much of what differs between these pictures, which are lined up."""
    chances = [softmax(hand_scores(Photo(p), _GLANCE)[0], axis=0)[2] for p in pictures]
    hands = np.array([resized(chance, pictures.shape[1:]) > 0.9 for chance in chances])
    near = np.array([cv2.dilate(hand.view(np.uint8), _AROUND) > 0 for hand in hands])
    other = np.roll(np.arange(len(pictures)), len(pictures) // 2 or 1)
    changed = np.abs(pictures.astype(np.int16) - pictures[other]).max(axis=3) > _CHANGED
    explained = (changed & (near | near[other])).sum()
    return bool(hands.mean() > _LEAST_AREA and explained >= _LEAST_OF_CHANGE * changed.sum())
