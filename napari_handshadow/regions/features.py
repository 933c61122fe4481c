"""What a region looks like, on its own and against the rest of its photo."""

import cv2
import numpy as np

from napari_handshadow.regions.graph import RegionGraph
from napari_handshadow.regions.paths import geodesic
from napari_handshadow.regions.photo import Photo, resized, scaled_shape

_CONTEXT_PIXELS = 64 * 64


def spread_sample(weights: np.ndarray, count: int) -> np.ndarray:
    """``count`` indices, each as often as its weight says. There are none if all weights are 0."""
    total = np.cumsum(weights, dtype=np.float64)
    return np.searchsorted(total, (np.arange(count if total[-1] else 0) + 0.5) / count * total[-1])


def at_centres(graph: RegionGraph, picture: np.ndarray) -> np.ndarray:
    """An (h, w, k) picture of any size, interpolated at each region's centre."""
    last = np.array(picture.shape[:2]) - 1
    places = ((graph.centre + 0.5) * (last + 1) / graph.index.shape - 0.5).clip(0, last)
    low = places.astype(np.intp)
    (top, left), (bottom, right) = low.T, np.minimum(low + 1, last).T
    down, across = (places - low).T[..., None].astype(np.float32)
    upper = picture[top, left] * (1 - across) + picture[top, right] * across
    lower = picture[bottom, left] * (1 - across) + picture[bottom, right] * across
    return upper * (1 - down) + lower * down


def region_features(photo: Photo, graph: RegionGraph) -> np.ndarray:
    """(n, k): colour, texture and place, and brightness against the surroundings."""
    small = resized(photo.colour, scaled_shape(photo.shape, _CONTEXT_PIXELS))
    light, brightness = np.ascontiguousarray(small[..., 0]), graph.colour[:, :1]
    surroundings = [
        operation(light, np.ones((width, width), np.uint8))
        for width in (5, 15)
        for operation in (cv2.dilate, cv2.erode)
    ]
    return np.column_stack(
        [
            graph.colour,
            graph.colour - np.median(small, axis=(0, 1)),
            np.arctan2(graph.colour[:, 2], graph.colour[:, 1] + 0.02),
            brightness - np.percentile(light, [3, 97]),
            brightness - at_centres(graph, np.dstack(surroundings)),
            graph.colour - at_centres(graph, cv2.GaussianBlur(small, (0, 0), 6)),
            np.log(graph.roughness + 0.005),
            graph.centre / graph.index.shape,
            np.log(geodesic(graph, graph.contrast**2, graph.on_frame)[0] + 0.01),
        ]
    ).astype(np.float32)
