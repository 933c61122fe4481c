"""Suggestions from small networks that have seen generated pictures only."""

import threading
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from napari_handshadow.labels import HAND, LIT, SHADOW
from napari_handshadow.regions.photo import Photo, resized, scaled_shape
from napari_handshadow.suggesters.scores import Scene, Scores

WEIGHTS = Path(__file__).parent / "weights"
CLASSES = {"shadow": (LIT, SHADOW), "hand": (LIT, SHADOW, HAND)}
SIDES = {"shadow": (288, 192), "hand": (192, 128)}
BIAS = {"shadow": (0, 0.7), "hand": (0, 0, 0)}
_STRIDE = 32
_one_at_a_time = threading.Lock()  # an OpenCV network keeps its input between calls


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


@cache
def _network(name: str) -> cv2.dnn.Net:
    return cv2.dnn.readNetFromONNX(np.fromfile(WEIGHTS / f"{name}.onnx", np.uint8))


def run_network(name: str, photo: Photo, side: int, mirrored: bool = False) -> list[np.ndarray]:
    """Class scores and features, (h, w, k) each, from a view with about ``side``² pixels."""
    cells = scaled_shape(photo.shape, (side // _STRIDE) ** 2)
    view = resized(photo.rgb, (cells[0] * _STRIDE, cells[1] * _STRIDE))
    columns = slice(None, None, -1 if mirrored else 1)
    with _one_at_a_time:
        network = _network(name)
        network.setInput(np.ascontiguousarray(network_input(view[None, :, columns])))
        outputs = network.forward(["scores", "features"])
        return [np.moveaxis(output[0], 0, -1)[:, columns].copy() for output in outputs]


def network_view(scene: Scene) -> tuple[Scores, np.ndarray]:
    """Scores averaged over several sizes, every other one mirrored, and the first's features."""
    views = [
        run_network(scene.task, scene.photo, side, mirrored=index % 2 == 1)
        for index, side in enumerate(SIDES[scene.task])
    ]
    logits = np.mean([resized(scores, views[0][0].shape) for scores, _ in views], axis=0)
    return Scores(CLASSES[scene.task], logits + np.array(BIAS[scene.task], np.float32)), views[0][1]


def network(scene: Scene) -> Scores:
    return network_view(scene)[0]
