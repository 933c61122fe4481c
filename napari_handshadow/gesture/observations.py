"""What is kept of each frame of a clip: a few numbers about its hands, and no pixels."""

from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from itertools import pairwise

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
_BLURRED = 0.18
_SMOOTHING_SECONDS, _BUSTLE_SECONDS, _CHANGE_SECONDS = 0.04, 0.12, 0.2
_SHAKE = 3  # pixels of the view


@dataclass(frozen=True, eq=False)
class Observations:
    """Arrays over n frames and two hands, the livelier first, with NaN for a hand not in view.

    Slicing gives those of a range of frames. ``np.savez(file, **vars(seen))`` stores them, and
    ``Observations(**np.load(file))`` reads them back.
    """

    positions: np.ndarray  # (n, 2, 2): each palm's row and column in the frame
    radii: np.ndarray  # (n, 2): each palm's radius in pixels
    motions: np.ndarray  # (n, 2, 2): radii a second, down and to the right
    bustle: np.ndarray  # (n, 2): speed averaged over the turns of a wave; 0 for no hand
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
    found = []
    recent: deque[np.ndarray] = deque(maxlen=1 + round(_CHANGE_SECONDS * rate))
    for view, mask in hand_masks(frames, labels, tick):
        if recent and recent[0].shape != mask.shape:
            recent.clear()
        recent.append(cv2.blur(view.rgb[..., 1], (3, 3)))
        found.append(candidates(view, mask, _change(recent[0], recent[-1])))
    return _assembled(found, rate)


def _change(before: np.ndarray, now: np.ndarray) -> np.ndarray:
    """The grey levels of difference that a shaking camera does not explain."""
    shake = np.ones((2 * _SHAKE + 1,) * 2, np.uint8)
    lowest, highest = cv2.erode(before, shake), cv2.dilate(before, shake)
    return cv2.absdiff(now, np.clip(now, lowest, highest))


def _assembled(found: list[list[Candidate]], rate: float) -> Observations:
    count = len(found)
    seen = Observations(
        positions=np.full((count, 2, 2), np.nan, np.float32),
        radii=np.full((count, 2), np.nan, np.float32),
        motions=np.full((count, 2, 2), np.nan, np.float32),
        bustle=np.zeros((count, 2), np.float32),
        contours=np.full((count, 2, CONTOUR_POINTS, 2), np.nan, np.float16),
        shapes=np.zeros((count, 2, SHAPE_SIZE), np.uint8),
        blurred=np.zeros(count, bool),
        lost=np.zeros(count, bool),
    )
    for trail, is_hand in hand_trails(found, rate):
        _enter(seen, trail, is_hand, rate)
    return seen


def _enter(seen: Observations, trail: Trail, is_hand: np.ndarray, rate: float) -> None:
    """Write a hand into each frame's first free place, bridging the frames that lost it."""
    known, hands = np.array(trail.frames), trail.hands
    frames = np.arange(known[0], known[-1] + 1)
    latest = np.searchsorted(known, frames, "right") - 1
    is_lost = known[latest] != frames
    palms = np.array([(*hand.position, hand.radius) for hand in hands])
    *axes, radii = (np.interp(frames, known, values) for values in palms.T)
    positions = np.stack(axes, axis=1)
    steps = gaussian_filter1d(steady_steps(positions), _SMOOTHING_SECONDS * rate, 0, mode="nearest")
    motions = rate * steps / gaussian_filter1d(radii, rate / 2, mode="nearest")[:, None]

    is_free = is_hand & np.isnan(seen.radii[frames, 1])
    is_second = seen.has_hand[frames]
    places = frames[is_free], is_second[is_free].astype(int)
    seen.positions[places], seen.radii[places] = positions[is_free], radii[is_free]
    seen.motions[places] = motions[is_free]
    seen.contours[places] = np.array([hand.contour for hand in hands])[latest[is_free]]
    seen.shapes[places] = np.array([hand.shape for hand in hands])[latest[is_free]]
    bustle = gaussian_filter1d(np.hypot(*motions.T), _BUSTLE_SECONDS * rate, mode="nearest")
    seen.bustle[places] = bustle[is_free]
    seen.lost[frames] |= is_lost & is_free & ~is_second
    seen.blurred[frames] |= np.where(is_lost, ~is_second, _are_blurred(hands)[latest]) & is_free


def steady_steps(positions: np.ndarray) -> np.ndarray:
    """The step into each frame, but for lone jumps: cuts in the clip, or a palm found elsewhere."""
    steps = np.nan_to_num(np.diff(positions, axis=0, prepend=positions[:1]))
    lengths = np.pad(np.hypot(*steps.T), 1)
    most = 2 * np.maximum(lengths[:-2], lengths[2:])
    return steps * np.minimum(1, most / (lengths[1:-1] + 1e-9))[:, None]


def _are_blurred(hands: list[Candidate]) -> np.ndarray:
    """Soft light and shadows widen edges too, but only motion can smear them."""
    travels = np.pad([_travel(*pair) for pair in pairwise(hands)], 1)
    travels = (travels[1:] + travels[:-1]) / 2
    return np.minimum([hand.edge_width for hand in hands], travels) > _BLURRED


def _travel(one: Candidate, other: Candidate) -> float:
    """How far the faster parts of the outline moved between two frames, in radii."""
    outlines = [hand.position + hand.radius * np.float32(hand.contour) for hand in (one, other)]
    gaps = np.sort(cdist(*outlines).min(axis=1))
    step = np.hypot(*(one.position - other.position))
    return max(step, gaps[int(0.85 * CONTOUR_POINTS)]) / one.radius
