"""Which frame is most worth correcting."""

from collections.abc import Collection

import numpy as np
from scipy.ndimage import distance_transform_edt, uniform_filter1d

#: A correction helps about this share of a clip, and at least this many frames, on either side.
_REACH_SHARE, _LEAST_REACH = 0.02, 8
_SMOOTHED = 5


def filled_in(known: np.ndarray) -> np.ndarray:
    """With each NaN replaced from the values around it, if there are any."""
    places = np.flatnonzero(~np.isnan(known))
    return np.interp(np.arange(len(known)), places, known[places]) if len(places) else known


def most_worth(uncertainty: np.ndarray, is_open: np.ndarray, seen: Collection[int]) -> int | None:
    """An open frame in an unsure stretch, away from the keyframes and others that were ``seen``."""
    worth = uniform_filter1d(np.nan_to_num(uncertainty), _SMOOTHED, mode="nearest") + 1e-6
    if seen:
        is_unseen = np.ones(len(worth), bool)
        is_unseen[list(seen)] = False
        reach = max(_LEAST_REACH, _REACH_SHARE * len(worth))
        worth *= 1 - np.exp(-np.square(distance_transform_edt(is_unseen) / reach))
    worth *= is_open
    return int(worth.argmax()) if worth.any() else None
