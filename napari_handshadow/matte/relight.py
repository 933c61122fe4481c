"""Puts the light back, in the photo's own type of number."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from napari_handshadow.compiled import compiled
from napari_handshadow.matte.grid import Window, blur, enlarge
from napari_handshadow.matte.shade import Shade, tinted

#: Colour speckle up to this share of white is noise, and is not brightened with the rest.
NOISE = 2.5 / 255
DARKEST_MATTE = 1e-3
#: A larger window is relit in tiles, as its colours in floats would take gigabytes.
_KEPT_PIXELS, _TILE = 16_000_000, 512
_SMOOTHING = 3


def shares_of_white(image: np.ndarray, white: float) -> np.ndarray:
    colours = np.maximum(image, 0, dtype=np.float32)
    colours /= white
    return colours


class Relighter:
    """For one window of a photo."""

    def __init__(self, source: np.ndarray, white: float, highest: float) -> None:
        self._source, self._white, self._highest = source, white, highest

    def apply(self, cover: np.ndarray, shade: Shade, image: np.ndarray, matte: np.ndarray) -> None:
        """Writes to ``image`` and ``matte`` only where ``cover`` is above zero."""
        fields = np.dstack([shade.depths[..., : image.shape[2]], shade.level]).astype(np.float32)
        tones = np.array([shade.black, self._white], np.float32)
        native = image.dtype in (np.uint8, np.uint16, np.float32)
        rounding = image.dtype.kind != "f"
        for tile, colours, smooth, enlarged in self._tiles(cover, fields):
            values = np.ascontiguousarray(image[tile], None if native else np.float64)
            covered = np.ascontiguousarray(cover[tile])
            shares = np.ones(covered.shape, np.float32)
            _relight(
                colours, smooth, covered, enlarged, tones, self._highest, rounding, values, shares
            )
            matte[tile] = shares
            np.copyto(image[tile], values, "unsafe", True if native else covered[..., None] > 0)

    def _tiles(
        self, cover: np.ndarray, fields: np.ndarray
    ) -> Iterator[tuple[Window, np.ndarray, np.ndarray, np.ndarray]]:
        """Those with shadow, each with its colours, those smoothed, and its part of ``fields``."""
        if cover.size <= _KEPT_PIXELS:
            yield np.s_[:, :], *self._whole, enlarge(fields, cover.shape)
            return
        for left in range(0, cover.shape[1], _TILE):
            strip = _enlarged_part(fields, 1, left, cover.shape[1])
            for top in range(0, len(cover), _TILE):
                tile = np.s_[top : top + _TILE, left : left + _TILE]
                if cover[tile].any():
                    yield tile, *self._colours(tile), _enlarged_part(strip, 0, top, len(cover))

    @cached_property
    def _whole(self) -> tuple[np.ndarray, np.ndarray]:
        return self._colours(np.s_[0 : len(self._source), 0 : self._source.shape[1]])

    def _colours(self, tile: Window) -> tuple[np.ndarray, np.ndarray]:
        reach = 4 * _SMOOTHING
        around = tuple(slice(max(side.start - reach, 0), side.stop + reach) for side in tile)
        within = tuple(
            slice(side.start - outer.start, side.stop - outer.start)
            for side, outer in zip(tile, around, strict=True)
        )
        colours = shares_of_white(self._source[around], self._white)
        smooth = blur(colours, _SMOOTHING) if colours.shape[2] > 1 else colours
        return np.ascontiguousarray(colours[within]), np.ascontiguousarray(smooth[within])


def _enlarged_part(values: np.ndarray, axis: int, start: int, length: int) -> np.ndarray:
    """One tile's stretch of what `enlarge` gives along that axis."""
    cells = values.shape[axis]
    at = (np.arange(start, min(start + _TILE, length)) + 0.5) * cells / length - 0.5
    before, share = np.divmod(at.clip(0, cells - 1), 1)
    low, high = (values.take(before.astype(int) + step, axis, mode="clip") for step in (0, 1))
    return low + (high - low) * share.astype(np.float32).reshape(-1, *[1] * (2 - axis))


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
