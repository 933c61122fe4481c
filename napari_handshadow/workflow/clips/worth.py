"""Which frame is most worth correcting."""

from collections.abc import Collection

import numpy as np

#: A correction helps about this share of a clip, and at least this many frames, on either side.
_REACH_SHARE, _LEAST_REACH = 0.02, 8
_SMOOTHED = 5


def filled_in(known: np.ndarray) -> np.ndarray:
    """With each NaN replaced from the values around it, if there are any."""
    places = np.flatnonzero(~np.isnan(known))
    return np.interp(np.arange(len(known)), places, known[places]) if len(places) else known


def most_worth(uncertainty: np.ndarray, is_open: np.ndarray, seen: Collection[int]) -> int | None:
    """An open frame in an unsure stretch, away from the keyframes and others that were ``seen``."""
    padded = np.pad(np.nan_to_num(uncertainty), _SMOOTHED // 2, mode="edge")
    worth = np.convolve(padded, np.ones(_SMOOTHED), "valid") + 1e-6
    if seen:
        places, numbers = np.array([-np.inf, *sorted(seen), np.inf]), np.arange(len(worth))
        after = np.searchsorted(places, numbers)
        distances = np.minimum(places[after] - numbers, numbers - places[after - 1])
        reach = max(_LEAST_REACH, _REACH_SHARE * len(worth))
        worth *= 1 - np.exp(-np.square(distances / reach))
    worth *= is_open
    return int(worth.argmax()) if worth.any() else None
