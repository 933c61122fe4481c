"""A photo and its labels in, the matte and the photo without its shadows out."""

from dataclasses import astuple, dataclass
from typing import get_args

import numpy as np

from napari_handshadow.cut import Method
from napari_handshadow.labels import LAST_CLASS, LIT, PENUMBRA, SHADOW
from napari_handshadow.limits import size_fault
from napari_handshadow.matte.detail import octaves, on_pixels, slivers
from napari_handshadow.matte.energy import Weights, terms_of
from napari_handshadow.matte.grid import (
    REACH,
    grid_of,
    nearest_in,
    nominal_pixel,
    shrink,
    window_around,
)
from napari_handshadow.matte.marks import refit
from napari_handshadow.matte.outline import BAND, trace
from napari_handshadow.matte.relight import Relighter, shares_of_white
from napari_handshadow.matte.shade import Shade, measure

_DEFAULTS = Weights()


@dataclass(frozen=True)
class Removal:
    #: The photo without its shadows, in the input's shape and type.
    image: np.ndarray
    #: ``(H, W)`` float32: the share of its lit brightness that each pixel showed. 1 is lit.
    matte: np.ndarray


def remove_shadow(
    image: np.ndarray,
    labels: np.ndarray,
    solver: Method = "hierarchical",
    *,
    weights: Weights = _DEFAULTS,
    marks: np.ndarray | None = None,
) -> Removal:
    """Finds the matte of the labelled shadows and divides it out of the photo.

    Parameters
    ----------
    image : (H, W) or (H, W, 3) array of any integer or float type
        Pixels that are NaN or infinite stay as they are.
    labels : (H, W) integer array
        1 is lit; 2 and 3 are shadow, and their outline may be a few pixels off. Pixels of any
        other class, such as a hand, are neither looked at nor changed.
    solver
        The ``method`` of `minimize`.
    weights
        The four terms' weights for the whole photo.
    marks : (H, W) array
        Not zero where the result still looked wrong. The weights are refitted around there.
    """
    return ShadowRemover(image, labels).remove(solver, weights=weights, marks=marks)


class ShadowRemover:
    """Does once the part of `remove_shadow` that weights and marks don't change.

    `remove` changes nothing in this object, so any thread may call it at any time.
    """

    def __init__(self, image: np.ndarray, labels: np.ndarray) -> None:
        image, labels = np.asarray(image), np.asarray(labels)
        _check(image, labels)
        self._image = np.array(image, order="C")
        pixels = np.atleast_3d(self._image)
        lit, shadow = labels == LIT, (labels == SHADOW) | (labels == PENUMBRA)
        if image.dtype.kind == "f" and not np.isfinite(pixels).all():
            known = np.isfinite(pixels).all(axis=2)
            lit, shadow, pixels = lit & known, shadow & known, pixels[nearest_in(known)]
        if shadow.any() and not lit.any():
            raise ValueError(
                "No pixel is labelled lit, so nothing shows how this shadow would look in the"
                " light. Paint some lit surface first."
            )
        self._scene = _Scene(pixels, lit, shadow) if shadow.any() else None

    def remove(
        self,
        solver: Method = "hierarchical",
        *,
        weights: Weights = _DEFAULTS,
        marks: np.ndarray | None = None,
    ) -> Removal:
        shape = self._image.shape[:2]
        if solver not in get_args(Method):
            raise ValueError(f"The solver must be one of {get_args(Method)}, not {solver!r}.")
        if marks is not None and np.shape(marks) != shape:
            raise ValueError(f"The marks have the shape {np.shape(marks)}, the image {shape}.")
        # Before the result's own arrays, so that the two peaks of memory do not add up.
        found = self._scene.cover(solver, weights, marks) if self._scene else None
        removal = Removal(self._image.copy(), np.ones(shape, np.float32))
        if self._scene and found:
            window, image = self._scene.window, np.atleast_3d(removal.image)
            self._scene.relighter.apply(*found, image[window], removal.matte[window])
        return removal


class _Scene:
    """A photo with both light and shadow, measured."""

    def __init__(self, image: np.ndarray, lit: np.ndarray, shadow: np.ndarray) -> None:
        nominal = nominal_pixel(shadow.shape)
        self.window = window = window_around(shadow, int((REACH + BAND + 4) * nominal))
        if not lit[window].any():
            self.window = window = np.s_[:, :]
        self.off_surface = ~(lit[window] | shadow[window])
        white = _white(image)
        colours = shares_of_white(image[window], white)
        self.grid = grid = grid_of(colours, lit[window], shadow[window], nominal)
        outline = trace(grid)
        self.nodes = ((outline.beyond < 2) | grid.shadow) & grid.surface
        self.shade = measure(grid, outline, self.nodes)
        self.terms = terms_of(grid, outline, self.shade, self.nodes)
        self.pyramid = octaves(colours, self.shade)
        del colours
        self.on_surface = nearest_in(grid.surface)
        self.slivers = slivers(
            shadow[window], self.nodes[self.on_surface], self.shade, self.pyramid
        )
        self.relighter = Relighter(image[window], white, _highest(image))

    def cover(
        self, solver: Method, weights: Weights, marks: np.ndarray | None
    ) -> tuple[np.ndarray, Shade]:
        """The share of a full shadow at each of the window's pixels, and what a full one is."""
        by_term = np.array(astuple(weights))
        levels, shade = np.zeros(self.nodes.shape, np.float32), self.shade
        levels[self.nodes] = self.terms.solve(by_term, solver)
        if marks is not None:
            marked = shrink((np.asarray(marks)[self.window] != 0) * np.uint8(255), levels.shape) > 0
            levels, shade = refit(self.grid, self.terms, shade, by_term, levels, marked, solver)
        cover = on_pixels(levels[self.on_surface], shade, self.pyramid)
        pixels, shares = self.slivers
        cover[pixels] = np.maximum(cover[pixels], shares)
        cover[self.off_surface] = 0
        return cover, shade


def _white(image: np.ndarray) -> float:
    """From the photo and not its type, since 12-bit and float photos fill any part of theirs."""
    step = max(int(np.sqrt(image.size) / 200), 1)
    return max(float(np.quantile(image[::step, ::step].astype(float), 0.999)), 0) or 1.0


def _highest(image: np.ndarray) -> float:
    if image.dtype.kind == "f":
        return 1.0 if image.max() <= 1 else float(np.finfo(image.dtype).max)
    # The largest 64-bit integers would round up, and overflow.
    return float(np.nextafter(np.iinfo(image.dtype).max, 0))


def _check(image: np.ndarray, labels: np.ndarray) -> None:
    if image.ndim < 2 or image.shape[2:] not in ((), (3,)) or image.dtype.kind not in "uif":
        raise ValueError(
            "The image must be (height, width) or (height, width, 3) numbers,"
            f" not {image.shape} of {image.dtype}."
        )
    if fault := size_fault(*image.shape[:2]):
        raise ValueError(fault)
    if labels.shape != image.shape[:2]:
        raise ValueError(f"The labels have the shape {labels.shape}, the image {image.shape[:2]}.")
    if labels.dtype.kind not in "ui" or labels.max(initial=0) > LAST_CLASS:
        raise ValueError("The labels must be class numbers (1 lit, 2 shadow), not a mask.")
