"""A hand's contour as numbers that can be compared, whatever its place and size.

Around the palm, in rings and sectors, we note the hand, its thin parts, the slant of its outline
and its fingertips. Turning or mirroring a hand then only reorders the numbers.
"""

from functools import cache

import cv2
import numpy as np
from scipy.signal import find_peaks

_SIDE, _RADIUS = 80, 10  # of the picture that is described, and of the palm in it
_SECTORS, _RINGS = 24, np.array([1.3, 1.9, 2.5, 3.1])
#: Hand, thin parts, and four slants. Far from the palm, the first and last are mostly forearm.
_RING_WEIGHTS = np.array([[0.7, 0.5, 0.2, 0.2], [0.5] * 4, *[[1.3, 0.9, 0.3, 0.3]] * 4])
_TIP_WEIGHT, _FINGER_WEIGHT, _MOST_FINGERS = 1.4, 0.33, 6
_THICK = 0.52  # in radii: a disc of this radius fits a wrist, and no finger
_WHISKER = 0.15  # a part that is nowhere deeper than this is a flaw in the mask

_ROWS = _RING_WEIGHTS.size + 1
SHAPE_SIZE = _ROWS * _SECTORS + 1
_WEIGHTS = np.r_[
    np.repeat(np.r_[_RING_WEIGHTS.ravel(), _TIP_WEIGHT], _SECTORS) / _SECTORS**0.5,
    _FINGER_WEIGHT * _MOST_FINGERS,
].astype(np.float32)
#: Added to the squared distance of a hand that fits only as the other hand.
_MIRRORED = 0.03


@cache
def _polar() -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each pixel's distance in radii and bearing; its share in each sector, and in each cell."""
    down, right = np.mgrid[:_SIDE, :_SIDE] - (_SIDE - 1) / 2
    distance, bearing = np.hypot(down, right) / _RADIUS, np.arctan2(right, -down)
    turn = bearing * _SECTORS / (2 * np.pi) - np.arange(_SECTORS)[:, None, None]
    sectors = np.exp(-0.5 * ((turn + _SECTORS / 2) % _SECTORS - _SECTORS / 2) ** 2 / 1.2)
    sectors = np.where(sectors > 1e-3, sectors, 0) / sectors.sum(axis=0)
    rings = np.maximum(0, 1 - abs(distance - _RINGS[:, None, None]) / 0.7)
    cells = (rings[:, None] * sectors).reshape(-1, _SIDE**2)
    return distance, bearing.astype("f4"), sectors, (cells.T / cells.sum(axis=1)).astype("f4")


def describe(mask: np.ndarray, centre: np.ndarray, radius: float) -> np.ndarray:
    """(SHAPE_SIZE,) uint8, from one hand's uint8 mask and its palm. The last counts fingers."""
    _, bearing, _, cells = _polar()
    scale = 2 * _RADIUS / radius
    row, column = _SIDE - 0.5 - scale * centre
    warp = np.array([[scale, 0, column], [0, scale, row]])
    large = cv2.warpAffine(mask * 255, warp, (2 * _SIDE,) * 2, borderMode=cv2.BORDER_REPLICATE)
    hand = cv2.resize(large, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA) / np.float32(255)
    solid = (hand > 0.5).view(np.uint8)
    depths = cv2.distanceTransform(solid, cv2.DIST_L2, 5) / _RADIUS
    is_shallow = depths < _THICK
    jutting = cv2.distanceTransform(is_shallow.view(np.uint8), cv2.DIST_L2, 5) / _RADIUS - _THICK
    right, down = (cv2.Sobel(hand, cv2.CV_32F, *order, scale=1 / 8) for order in ((1, 0), (0, 1)))
    edge, slant = cv2.cartToPolar(-down, right)
    along, aslant = cv2.polarToCart(edge, 2 * (slant - bearing))
    planes = [hand, hand * _ramp(jutting, 0.1, 0.5), along, aslant, -along, -aslant]
    pooled = np.maximum(planes, 0).reshape(len(planes), -1) @ cells
    tips = _fingertips(solid, jutting * (cv2.dilate(depths, np.ones((7, 7))) > _WHISKER))
    numbers = np.r_[np.sqrt(np.r_[pooled.ravel(), tips] + 0.002), tips.sum() / _MOST_FINGERS]
    return np.rint(255 * np.minimum(numbers, 1)).astype(np.uint8)


def _ramp(values: np.ndarray, start: float, end: float) -> np.ndarray:
    return np.clip((values - start) / (end - start), 0, 1)


def _fingertips(solid: np.ndarray, jutting: np.ndarray) -> np.ndarray:
    """Tips in each sector: points furthest from the palm, on parts too thin to be the arm."""
    distance, bearing, sectors, _ = _polar()
    outlines = cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    columns, rows = max(outlines, key=len, default=np.zeros((1, 1, 2), int))[:, 0].T
    order = np.roll(np.arange(len(rows)), -distance[rows, columns].argmin())
    reach = np.convolve(distance[rows, columns][order], (0.2, 0.6, 0.2))[1:-1]
    peaks, about = find_peaks(reach, prominence=0.03)
    rows, columns = rows[order[peaks]], columns[order[peaks]]
    juts, bearings = jutting[rows, columns], bearing[rows, columns]
    prominence = about["prominences"]
    alone = _ramp(juts, 0.4, 0.7) * _ramp(prominence, 0.05, 0.2) * _ramp(reach[peaks], 1.4, 1.8)
    # Fingers that touch are as thick as a wrist, but they stand beside a sure one.
    beside = (alone * (np.cos(bearings[:, None] - bearings) > 0.7)).max(axis=1, initial=0)
    bunched = beside * (juts > 0) * _ramp(prominence, 0.03, 0.12) * _ramp(reach[peaks], 1.9, 2.3)
    return sectors[:, rows, columns] @ np.maximum(alone, bunched)


@cache
def _variants() -> np.ndarray:
    """Orders of a shape's numbers: as it is and turned a sector each way; then those mirrored."""
    places = np.arange(SHAPE_SIZE - 1).reshape(_ROWS, _SECTORS)
    planes = places[:-1].reshape(*_RING_WEIGHTS.shape, _SECTORS)
    mirrored = np.vstack([*planes[[0, 1, 2, 5, 4, 3]], places[-1]])[:, -np.arange(_SECTORS)]
    turned = [np.roll(order, turn, axis=1) for order in (places, mirrored) for turn in (0, -1, 1)]
    return np.array([np.r_[order.ravel(), SHAPE_SIZE - 1] for order in turned])


def shape_costs(first: np.ndarray, second: np.ndarray, exact: bool = False) -> np.ndarray:
    """(n, m) squared distances. Unless ``exact``, a hand may be a little turned, or mirrored."""
    if len(first) > len(second):  # the variants are made of the fewer
        return shape_costs(second, first, exact).T
    first, second = first * (_WEIGHTS / 255), second * (_WEIGHTS / 255)
    likeness = first @ second.T
    if not exact:
        for index, order in enumerate(_variants()[1:], 1):
            np.maximum(
                likeness, first[:, order] @ second.T - _MIRRORED / 2 * (index > 2), out=likeness
            )
    return np.maximum((first**2).sum(axis=1)[:, None] + (second**2).sum(axis=1) - 2 * likeness, 0)
