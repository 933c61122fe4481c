"""A photo without its shadow, and its matte, as files that say that they were computed."""

import numpy as np

from . import pictures

NOTE = "Computed by napari-handshadow's shadow removal. Not a photograph, and not ground truth."


def computed_files(
    image: np.ndarray, matte: np.ndarray, *, is_frame: bool = False
) -> dict[str, bytes]:
    """By their paths, with ``*`` for the image's name. The photo is first, and keeps its type."""
    suffix, encode = (
        (".png", pictures.png) if image.dtype in (np.uint8, np.uint16) else (".tif", pictures.tiff)
    )
    levels = np.rint(matte.clip(0, 1) * 65535).astype(np.uint16)
    files = {
        f"computed-shadow-free/*{suffix}": encode(image, NOTE),
        "computed-matte-png/*.png": pictures.png(levels, NOTE),
    }
    # For each of a clip's frames, the matte in floats would take more room than all the rest.
    return files if is_frame else files | {"computed-matte-tiff/*.tif": pictures.tiff(matte, NOTE)}
