"""What differs between a frame and its background, by a network that has seen generated pairs."""

import cv2
import numpy as np

from napari_handshadow.compiled import compiled
from napari_handshadow.suggesters.network import STRIDE, forward

PLANES = 7
_LOGS = np.log(np.arange(256, dtype=np.float32) / 255 + np.float32(0.06))


@compiled
def _planes(frame: np.ndarray, background: np.ndarray, logs: np.ndarray) -> np.ndarray:
    rows, cols = frame.shape[:2]
    planes = np.empty((PLANES, rows, cols), np.float32)
    now, before = np.empty((3, cols), np.float32), np.empty((3, cols), np.float32)
    half, two, four = np.float32(0.5), np.float32(2), np.float32(4)
    faint, pale = np.float32(0.2), np.float32(0.1)
    for row in range(rows):
        for col in range(cols):
            for channel in range(3):
                now[channel, col] = logs[frame[row, col, channel]]
                before[channel, col] = logs[background[row, col, channel]]
        for col in range(cols):
            red, green, blue = now[0, col], now[1, col], now[2, col]
            planes[0, row, col] = half * (red + green + blue + two)
            planes[1, row, col] = four * (red - green)
            planes[2, row, col] = four * (green - blue)
            red, green, blue = red - before[0, col], green - before[1, col], blue - before[2, col]
            ratio = half * (red + green + blue)
            planes[3, row, col] = ratio
            planes[4, row, col] = two * ratio / (abs(ratio) + faint)
            planes[5, row, col] = two * (red - green) / (abs(red - green) + pale)
            planes[6, row, col] = two * (green - blue) / (abs(green - blue) + pale)
    return planes


def change_planes(frame: np.ndarray, background: np.ndarray) -> np.ndarray:
    """(7, H, W) from two uint8 RGB pictures: the frame's log brightness and colour, its log ratio
    to the background, and that ratio's brightness and colour with faint changes made large."""
    return _planes(np.ascontiguousarray(frame), np.ascontiguousarray(background), _LOGS)


def change_scores(frame: np.ndarray, background: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Scores (4, H, W) and features (k, H/4, W/4). The scores are of lit, shadow and object in the
    frame, and then the log-odds that the background itself shows an object or a shadow."""
    rows, cols = frame.shape[:2]
    margins = 0, -rows % STRIDE, 0, -cols % STRIDE
    padded = (cv2.copyMakeBorder(p, *margins, cv2.BORDER_REFLECT) for p in (frame, background))
    scores, features = forward("change", change_planes(*padded))
    return scores[:, :rows, :cols], features[:, : -(-rows // 4), : -(-cols // 4)]
