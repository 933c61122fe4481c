"""Suggestions from small networks that have seen generated pictures only."""

import math
import threading
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from napari_handshadow.labels import HAND, LIT, SHADOW
from napari_handshadow.regions.photo import Photo, resized, scaled_shape
from napari_handshadow.suggesters.scores import Scene, Scores

WEIGHTS = Path(__file__).parent / "weights"
CLASSES = {"shadow": (LIT, SHADOW), "hand": (LIT, SHADOW, HAND)}
#: Scores are averaged over views of about this many pixels a side.
SIDES = {"shadow": (320, 256, 192, 128), "hand": (288, 224, 160, 128)}
_SIDES_FOR_A_HANDS_SHADOW = (224, 128, 96)  # smaller, since a hand's shadow is often soft
#: Real photos are more varied than generated ones, so the shadow's network is too doubtful of them.
_SHADOW_BIAS, _HAND_BIAS = 1.6, -0.2
#: People count a hand's blurred fringe, about a pixel, as hand. In smaller photos than these a
#: pixel is more than the fringe, and so is a working pixel of larger ones.
_FRINGED_PIXELS = range(80_000, 1_000_000)
STRIDE = 32
_loaded = threading.local()  # an OpenCV network keeps its input, so each thread has its own


def network_input(rgb: np.ndarray) -> np.ndarray:
    """(n, 5, H, W) from (n, H, W, 3): brightness, its log against the mean, two log ratios of
    colour, and local contrast, compressed so that a faint edge shows nearly like a strong one."""
    red, green, blue = np.moveaxis(np.log(rgb + np.float32(0.04)), -1, 0)
    logs = (red + green + blue) / 2
    brightness = rgb[..., 0] + rgb[..., 1] + rgb[..., 2] - 1.5
    relative = logs - logs.mean(axis=(1, 2), keepdims=True)
    detail = np.stack([plane - cv2.GaussianBlur(plane, (9, 9), 2) for plane in logs])
    detail = 2.5 * detail / (np.abs(detail) + 0.12)
    return np.stack([brightness, relative, 4 * (red - green), 4 * (green - blue), detail], axis=1)


def _network(name: str) -> cv2.dnn.Net:
    if not hasattr(_loaded, name):
        weights = np.fromfile(WEIGHTS / f"{name}.onnx", np.uint8)
        setattr(_loaded, name, cv2.dnn.readNetFromONNX(weights))
    return getattr(_loaded, name)


def forward(name: str, planes: np.ndarray) -> list[np.ndarray]:
    """Scores and features, planes first, from planes whose sides are multiples of ``STRIDE``."""
    network = _network(name)
    network.setInput(np.ascontiguousarray(planes[None]))
    return [output[0].copy() for output in network.forward(["scores", "features"])]


def run_network(name: str, photo: Photo, side: int, mirrored: bool = False) -> list[np.ndarray]:
    """Class scores and features, (h, w, k) each, from a view with about ``side``² pixels."""
    cells = scaled_shape(photo.shape, (side // STRIDE) ** 2)
    view = resized(photo.rgb, (cells[0] * STRIDE, cells[1] * STRIDE))
    columns = slice(None, None, -1 if mirrored else 1)
    outputs = forward(name, network_input(view[None, :, columns])[0])
    return [np.moveaxis(output, 0, -1)[:, columns].copy() for output in outputs]


def _averaged(name: str, photo: Photo, sides: tuple[int, ...]) -> list[np.ndarray]:
    """Each class's mean scores, every other view mirrored, and then the first view's features."""
    views = [run_network(name, photo, side, index % 2 == 1) for index, side in enumerate(sides)]
    logits = np.mean([resized(scores, views[0][0].shape) for scores, _ in views], axis=0)
    return [*np.moveaxis(logits, 2, 0), views[0][1]]


def network_odds(scene: Scene) -> tuple[dict[int, np.ndarray], np.ndarray]:
    """Log-odds as ``Scores.from_odds`` takes them, and the network's features."""
    sides = SIDES["shadow"] if scene.task == "shadow" else _SIDES_FOR_A_HANDS_SHADOW
    lit, shadow, features = _averaged("shadow", scene.photo, sides)
    any_shadow = shadow - lit + _SHADOW_BIAS
    if scene.task == "shadow":
        return {SHADOW: any_shadow}, features
    lit, shadow, hand, features = _averaged("hand", scene.photo, SIDES["hand"])
    # The hand's network knows where its shadow should fall, and the other what one looks like.
    its_shadow = 0.7 * resized(any_shadow, lit.shape) + 0.3 * (shadow - lit)
    return {SHADOW: its_shadow, HAND: hand - np.logaddexp(lit, shadow) + _HAND_BIAS}, features


def usual_margins(scene: Scene) -> dict[int, int]:
    is_fringed = scene.task == "hand" and math.prod(scene.photo.full_shape) in _FRINGED_PIXELS
    return {HAND: 1} if is_fringed else {}


def network(scene: Scene) -> Scores:
    return replace(Scores.from_odds(network_odds(scene)[0]), margins=usual_margins(scene))
