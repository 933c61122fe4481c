"""Checks the arrays that callers hand in, and brings them to the types that the loops take."""

import numpy as np

from napari_handshadow.limits import size_fault


def checked_image(image: np.ndarray) -> np.ndarray:
    """The pixels as (H, W, 1 or 3), finite and not negative, in a type that OpenCV resizes."""
    image = np.asarray(image)
    if image.dtype.kind not in "buif":
        raise ValueError(f"an image must hold numbers, not {image.dtype}")
    if not image.size or not (image.ndim == 2 or (image.ndim == 3 and image.shape[2] in (1, 3))):
        raise ValueError(f"an image must have shape (H, W) or (H, W, 3), not {image.shape}")
    if fault := size_fault(*image.shape[:2]):
        raise ValueError(fault)
    if image.dtype not in (np.uint8, np.uint16):
        image = image.astype(np.float32)
        finite = np.isfinite(image)
        lowest, highest = image.min(initial=0, where=finite), image.max(initial=0, where=finite)
        # Where a map has no data, black would be taken for shadow.
        usual = 0 if finite.all() or not finite.any() else np.median(image[finite][::7])
        np.nan_to_num(image, copy=False, nan=usual, posinf=highest, neginf=lowest)
        if -lowest > highest / 4:  # signed data, rather than noise around black
            image -= lowest
        np.maximum(image, 0, out=image)
    return np.ascontiguousarray(np.atleast_3d(image))


def checked_ids(ids: np.ndarray, shape: tuple[int, ...], name: str, last: int) -> np.ndarray:
    """Class ids from 0 to ``last``, as contiguous uint8."""
    ids = np.asarray(ids)
    if ids.shape != shape:
        raise ValueError(f"{name} must have the image's shape {shape}, not {ids.shape}")
    if ids.dtype.kind not in "ui":
        raise ValueError(f"{name} must hold whole class ids (1 lit, 2 shadow...), not {ids.dtype}")
    if ids.max() > last or (ids.dtype.kind == "i" and ids.min() < 0):
        raise ValueError(f"{name} must hold class ids up to {last}, not {ids.min()} to {ids.max()}")
    return np.ascontiguousarray(ids, np.uint8)
