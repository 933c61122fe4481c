"""Puts the light back, in the photo's own type of number."""

import numpy as np

from napari_handshadow.compiled import compiled
from napari_handshadow.matte.grid import blur, enlarge
from napari_handshadow.matte.shade import Shade, tinted

#: Colour speckle up to this share of white is noise, and is not brightened with the rest.
NOISE = 2.5 / 255
DARKEST_MATTE = 1e-3


class Relighter:
    """For one window of a photo. ``colours`` are its values as shares of ``white``."""

    def __init__(self, colours: np.ndarray, white: float, highest: float) -> None:
        self._colours, self._white, self._highest = colours, white, highest
        self._smooth = blur(colours, 3) if colours.shape[2] > 1 else colours

    def apply(self, cover: np.ndarray, shade: Shade, image: np.ndarray, matte: np.ndarray) -> None:
        """Writes to ``image`` and ``matte`` only where ``cover`` is above zero."""
        native = image.dtype in (np.uint8, np.uint16, np.float32)
        values = np.ascontiguousarray(image, None if native else np.float64)
        fields = np.dstack([shade.depths[..., : image.shape[2]], shade.level])
        tones = np.array([shade.black, self._white], np.float32)
        shares = np.ones(cover.shape, np.float32)
        rounding = image.dtype.kind != "f"
        pixels = self._colours, self._smooth, cover, enlarge(fields, cover.shape)
        _relight(*pixels, tones, self._highest, rounding, values, shares)
        matte[:] = shares
        np.copyto(image, values, "unsafe", True if native else cover[..., None] > 0)


@compiled
def _relight(
    colours: np.ndarray,
    smooth: np.ndarray,
    cover: np.ndarray,
    fields: np.ndarray,
    tones: np.ndarray,
    highest: float,
    rounding: bool,
    image: np.ndarray,
    matte: np.ndarray,
) -> None:
    channels, (black, white) = colours.shape[2], tones
    for row, column in np.ndindex(cover.shape):
        share = cover[row, column]
        if share <= 0:
            continue
        depth = detail = kept = 0.0
        for channel in range(channels):
            depth += fields[row, column, channel] / channels
            detail += (colours[row, column, channel] - smooth[row, column, channel]) / channels
        tint = tinted(share, depth) if share < 1 else share
        for channel in range(channels):
            value = colours[row, column, channel]
            lost = max(share * depth + tint * (fields[row, column, channel] - depth), 0)
            gain = np.exp(np.float32(lost))
            speckle = min(max(value - smooth[row, column, channel] - detail, -NOISE), NOISE)
            added = white * max(value + black - speckle, 0) * (gain - 1)
            lit = min(image[row, column, channel] + added, highest)
            image[row, column, channel] = np.rint(lit) if rounding else lit
            kept += 1 / (gain * channels)
        level = max(fields[row, column, channels], black + 1e-3)
        matte[row, column] = min(max((level * kept - black) / (level - black), DARKEST_MATTE), 1)
