"""What is kept of each frame of a clip: a few numbers about its hands, and no pixels."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.distance import cdist

from .hands import CONTOUR_POINTS, Candidate, candidates
from .masks import Labels, hand_masks
from .shapes import SHAPE_SIZE
from .trails import Trail, hand_trails

USUAL_RATE = 30.0
#: A hand smeared over this many palm radii, about a centimetre, is blurred.
_BLURRED = 0.2
_SMOOTHING_SECONDS, _BUSTLE_SECONDS = 0.04, 0.12


@dataclass(frozen=True, eq=False)
class Observations:
    """Arrays over n frames and two hands, the livelier first, with NaN for a hand not in view.

    Slicing gives those of a range of frames. ``np.savez(file, **vars(seen))`` stores them, and
    ``Observations(**np.load(file))`` reads them back.
    """

    positions: np.ndarray  # (n, 2, 2): each palm's row and column in the frame
    radii: np.ndarray  # (n, 2): each palm's radius in pixels
    motions: np.ndarray  # (n, 2, 2): radii a second, down and to the right
    bustle: np.ndarray  # (n,): the first hand's speed, averaged over the turns of a wave
    contours: np.ndarray  # (n, 2, CONTOUR_POINTS, 2): in radii from the palm
    shapes: np.ndarray  # (n, 2, SHAPE_SIZE) uint8
    blurred: np.ndarray  # (n,) bool
    lost: np.ndarray  # (n,) bool: the first hand vanished briefly, and is interpolated

    def __len__(self) -> int:
        return len(self.blurred)

    def __getitem__(self, frames: slice | np.ndarray) -> "Observations":
        if np.ndim(self.blurred[frames]) != 1:
            raise TypeError("observations are sliced by a range of frames, such as [10:40]")
        return Observations(*(getattr(self, field.name)[frames] for field in fields(self)))

    @property
    def has_hand(self) -> np.ndarray:
        return np.isfinite(self.radii[:, 0])

    def nearest_sharp(self) -> np.ndarray:
        """For each frame, the nearest one that shows the hand's shape; itself if none does."""
        frames = np.arange(len(self))
        sharp = frames[self.has_hand & ~self.blurred]
        if not len(sharp):
            return frames
        return sharp[np.searchsorted((sharp[1:] + sharp[:-1]) / 2, frames)]


def observe(
    frames: Iterable[np.ndarray],
    labels: Labels | None = None,
    rate: float = USUAL_RATE,
    tick: Callable[[], None] = lambda: None,
) -> Observations:
    """Measure the hands in (H, W) or (H, W, 3) frames, which are read once, in order.

    ``labels(index)`` gives a frame's labels or boolean hand mask, or None to have the hand found.
    ``rate`` is in frames a second. ``tick`` is called before each frame and may raise to cancel.
    """
    if not 0 < rate < np.inf:
        raise ValueError(f"rate must be a positive number of frames a second, not {rate}")
    found, before = [], None
    for view, mask in hand_masks(frames, labels, tick):
        grey = cv2.blur(view.rgb[..., 1], (5, 5))
        if before is None or before.shape != grey.shape:
            before = grey
        found.append(candidates(view, mask, cv2.absdiff(grey, before)))
        before = grey
    return _assembled(found, rate)


def _assembled(found: list[list[Candidate]], rate: float) -> Observations:
    count = len(found)
    seen = Observations(
        positions=np.full((count, 2, 2), np.nan, np.float32),
        radii=np.full((count, 2), np.nan, np.float32),
        motions=np.full((count, 2, 2), np.nan, np.float32),
        bustle=np.zeros(count, np.float32),
        contours=np.full((count, 2, CONTOUR_POINTS, 2), np.nan, np.float16),
        shapes=np.zeros((count, 2, SHAPE_SIZE), np.uint8),
        blurred=np.zeros(count, bool),
        lost=np.zeros(count, bool),
    )
    for trail in hand_trails(found, rate):
        _enter(seen, trail, rate)
    return seen


def _enter(seen: Observations, trail: Trail, rate: float) -> None:
    """Write a hand into each frame's first free place, bridging the frames that lost it."""
    known, hands = np.array(trail.frames), trail.hands
    frames = np.arange(known[0], known[-1] + 1)
    latest = np.searchsorted(known, frames, "right") - 1
    is_lost = known[latest] != frames
    palms = np.array([(*hand.position, hand.radius) for hand in hands])
    *axes, radii = (np.interp(frames, known, values) for values in palms.T)
    positions = np.stack(axes, axis=1)
    smooth = gaussian_filter1d(positions, _SMOOTHING_SECONDS * rate, 0, mode="nearest")
    steps = np.gradient(smooth, axis=0) if len(frames) > 1 else np.zeros((1, 2))
    motions = rate * steps / gaussian_filter1d(radii, rate / 2, mode="nearest")[:, None]

    is_free = np.isnan(seen.radii[frames, 1])
    is_second = seen.has_hand[frames]
    places = frames[is_free], is_second[is_free].astype(int)
    seen.positions[places], seen.radii[places] = positions[is_free], radii[is_free]
    seen.motions[places] = motions[is_free]
    seen.contours[places] = np.array([hand.contour for hand in hands])[latest[is_free]]
    seen.shapes[places] = np.array([hand.shape for hand in hands])[latest[is_free]]
    bustle = gaussian_filter1d(np.hypot(*motions.T), _BUSTLE_SECONDS * rate, mode="nearest")
    seen.bustle[frames[~is_second]] = bustle[~is_second]
    seen.lost[frames] |= is_lost & ~is_second
    seen.blurred[frames] |= np.where(is_lost, ~is_second, _are_blurred(hands)[latest]) & is_free


def _are_blurred(hands: list[Candidate]) -> np.ndarray:
    """Soft light and shadows widen edges too, but only motion can smear them."""
    travels = np.pad([_travel(*pair) for pair in zip(hands, hands[1:], strict=False)], 1)
    travels = (travels[1:] + travels[:-1]) / 2
    return np.minimum([hand.edge_width for hand in hands], travels) > _BLURRED


def _travel(one: Candidate, other: Candidate) -> float:
    """How far the faster parts of the outline moved between two frames, in radii."""
    outlines = [hand.position + hand.radius * np.float32(hand.contour) for hand in (one, other)]
    gaps = np.sort(cdist(*outlines).min(axis=1))
    step = np.hypot(*(one.position - other.position))
    return max(step, gaps[int(0.85 * CONTOUR_POINTS)]) / one.radius
