"""From the matte's levels on cells to a smooth matte on pixels, sharp where the shadow is."""

from itertools import pairwise

import cv2
import numpy as np

from napari_handshadow.compiled import compiled
from napari_handshadow.matte.grid import SQUARE, blur, blur_within, channel_mean, enlarge, shrink
from napari_handshadow.matte.likelihood import FULL
from napari_handshadow.matte.shade import Shade

#: A matte that changes by this much within three cells is too steep for them.
STEEP = 0.25
#: How many cells each way the matte is averaged along an edge.
ALONG = 5


def octaves(colours: np.ndarray, shade: Shade) -> list[np.ndarray]:
    """Mean log brightness, from the cells' size up to the pixels', at most doubling each time."""
    shape, channels = colours.shape[:2], colours.shape[2]
    pyramid = [np.zeros(shape, np.float32)]
    for channel in range(channels):
        logs = colours[..., channel] + shade.black
        pyramid[0] += np.divide(np.log(logs, out=logs), channels, out=logs)
        del logs
    ratio = np.divide(shade.level.shape, shape)
    count = int(np.ceil(-np.log2(ratio.min())))
    for octave in range(1, count + 1):
        smaller = np.rint(shape * ratio ** (octave / count)).astype(int)
        pyramid.append(shrink(pyramid[-1], tuple(smaller)))
    # The cells' levels were fitted to the logs of their means, not the means of their logs.
    pyramid[-1] = channel_mean(shade.logs) if count else pyramid[-1]
    return pyramid[::-1]


def on_pixels(levels: np.ndarray, shade: Shade, pyramid: list[np.ndarray]) -> np.ndarray:
    """The share of a full shadow at each pixel, from the level at each cell.

    Where the matte is too steep for its cells, the photo's finer detail places the edge, an
    octave at a time. Everywhere else that detail is texture, and stays out of the matte.
    """
    # Blurring twice to put back what one blur takes from a curve removes the bands between
    # levels and no more. Past a level's difference it is a real edge, which stays.
    blurred = blur(levels, 1.3)
    change = 2 * blurred - blur(blurred, 1.3) - levels
    unbanded = np.maximum(levels + change * np.clip(2 - np.abs(change), 0, 1), 0)
    cover = unbanded * (cv2.dilate(levels, SQUARE) > 0) / np.float32(FULL)
    depth = shade.mean_depth
    leeway = 3 * shade.roughness / depth
    cover = _smooth_along_edges(cover, blur(cover, 1.5), leeway)
    for coarse, fine in pairwise(pyramid):
        low, high = cv2.erode(cover, SQUARE), cv2.dilate(cover, SQUARE)
        steep = np.clip((high - low) / STEEP - 1, 0, 1) / enlarge(depth, cover.shape)
        detail = enlarge(coarse, fine.shape)
        detail -= fine
        detail *= enlarge(steep, fine.shape)
        cover = enlarge(cover, fine.shape)
        cover += _smooth_along_edges(detail, cover, leeway)
        del detail
        np.maximum(cover, enlarge(low, fine.shape), out=cover)
        np.minimum(cover, enlarge(high, fine.shape), out=cover)
    return cover


def slivers(
    shadow: np.ndarray, nodes: np.ndarray, shade: Shade, pyramid: list[np.ndarray]
) -> tuple[tuple[np.ndarray, ...], np.ndarray]:
    """The pixels of shadows too thin to fill a cell, and the share that evens each one out."""
    lost = shadow & (enlarge(nodes * np.uint8(255), shadow.shape) < 255)
    if not lost.any():
        return np.nonzero(lost), np.empty(0, np.float32)
    lit = blur_within(pyramid[0], shrink(shadow * np.uint8(255), nodes.shape) == 0, 1.5, pyramid[0])
    pixels = np.nonzero(cv2.dilate(lost.view(np.uint8), SQUARE))
    cell = tuple(pixels[axis] * nodes.shape[axis] // shadow.shape[axis] for axis in (0, 1))
    return pixels, np.clip((lit[cell] - pyramid[-1][pixels]) / shade.mean_depth[cell], 0, 1)


@compiled
def _smooth_along_edges(values: np.ndarray, guide: np.ndarray, leeway: np.ndarray) -> np.ndarray:
    """Texture changes along the guide's edges and a penumbra doesn't, so this drops the texture.

    No value moves by more than the texture can explain, which spares corners and fingertips.
    """
    rows, columns = values.shape
    result = values.copy()
    for row in range(1, rows - 1):
        for column in range(1, columns - 1):
            if values[row, column] == 0:
                continue
            down = guide[row, column + 1] - guide[row, column - 1]
            across = guide[row - 1, column] - guide[row + 1, column]
            length = np.sqrt(down * down + across * across)
            if length < 0.01:
                continue
            total = 0.0
            for step in range(-ALONG, ALONG + 1):
                y, x = row + step * down / length, column + step * across / length
                total += _between(values, y, x) * (ALONG + 1 - abs(step))
            change = total / (ALONG + 1) ** 2 - values[row, column]
            most = leeway[row * leeway.shape[0] // rows, column * leeway.shape[1] // columns]
            result[row, column] += min(max(change, -most), most)
    return result


@compiled
def _between(values: np.ndarray, y: float, x: float) -> float:
    """Bilinear, and constant past the borders."""
    rows, columns = values.shape
    y, x = min(max(y, 0), rows - 1), min(max(x, 0), columns - 1)
    top, left = int(y), int(x)
    bottom, right = min(top + 1, rows - 1), min(left + 1, columns - 1)
    upper = values[top, left] + (values[top, right] - values[top, left]) * (x - left)
    lower = values[bottom, left] + (values[bottom, right] - values[bottom, left]) * (x - left)
    return upper + (lower - upper) * (y - top)
