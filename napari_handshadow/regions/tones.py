"""Brings images of any type to one scale of brightness and colour."""

import numpy as np

#: Cameras store 10, 12 and 14 bits in 16, so the type alone does not say what white is.
_WHITES = [2.0**bits - 1 for bits in (8, 10, 12, 14, 16)]
#: Float images from 0 to 1 overshoot a little after resampling, and more in highlights.
_UNIT_OVERSHOOT = 4.0
#: Added before taking logarithms, so that noise in near-black pixels does not look like an edge.
_BLACK_LIFT = 0.1
_OPPONENTS = np.array([[1 / 3, 1 / 3, 1 / 3], [1.5, -1.5, 0], [0.6, 0.6, -1.2]], np.float32)


def white_level(image: np.ndarray) -> float:
    """The value that counts as white."""
    if image.dtype == np.uint8:
        return 255.0
    is_float = image.dtype.kind == "f"
    top = float(image.max(initial=0, where=np.isfinite(image)) if is_float else image.max())
    if is_float and top <= _UNIT_OVERSHOOT:
        return 1.0
    return next((white for white in _WHITES if top <= white), top)


def log_opponents(rgb: np.ndarray) -> np.ndarray:
    """Log brightness, red-green and yellow-blue. A shadow shifts every material alike here."""
    logs = np.log(rgb + np.float32(_BLACK_LIFT))
    return (logs.reshape(-1, 3) @ _OPPONENTS.T).reshape(rgb.shape)
