"""From a silhouette to the prototypes that look like it, deformed and put in place.

The wrist is not looked for by itself, as an arm may be bare, sleeved or thicker than the hand.
Every disc that could be the palm is tried in every direction, and the match brings its wrist.
"""

import cv2
import numpy as np

from . import prior, rig
from .prototypes import CELL_WEIGHTS, GRID, RINGS, SPOKES, Prototypes, describe
from .silhouette import THICKEST, Outline, Silhouette, distance_to

_MOST_DISCS = 4
_SHORTLISTED = 5  # prototypes that are deformed, for each match that is asked for
#: In squared differences of cells: the cost of a unit of rarity, of a cell that cannot be seen, of
#: a disc with no promise, and of a keypoint that is a palm radius from its pin.
_RARE, _UNSEEN, _UNPROMISING, _OFF_PIN = 0.15, 0.015, 25, 3

_SPOKE = np.arange(SPOKES)
#: Which of the picture's spokes lies on each of a prototype's, per mirroring and turn.
_ORDERS = np.vstack([(_SPOKE[:, None] + mirror * _SPOKE) % SPOKES for mirror in (1, -1)])


def palm_discs(silhouette: Silhouette, thorough: bool, count: int = _MOST_DISCS) -> np.ndarray:
    """Row, column and radius of the discs that may be a palm, (n, 3), the likeliest first.

    ``thorough`` adds some of other sizes.
    """
    if not len(silhouette.outline.rows):
        return np.zeros((0, 3))
    discs = _discs(silhouette.depth, silhouette)[:count]
    if silhouette.has_object:
        # An object takes a piece of the palm with it: a notch, or all up to the hull.
        reach = 1.2 * THICKEST
        closed = distance_to(distance_to(silhouette.hand) > reach) > reach
        for whole in (closed, silhouette.hull):
            depth = distance_to(~(whole & silhouette.hidden | silhouette.hand))
            discs = np.vstack([_discs(depth, silhouette)[:3], discs])
    if thorough:
        discs = np.vstack([discs, discs[:2] * (1, 1, 1.25), discs[:2] * (1, 1, 0.82)])
    alike = np.linalg.norm(discs[:, None] - discs, axis=2) < 0.12 * discs[:, 2]
    return discs[~np.tril(alike, -1).any(axis=1)]


def _discs(depth: np.ndarray, silhouette: Silhouette) -> np.ndarray:
    """Along the mask's ridge, its peaks first; then those with most fingers near them."""
    smooth = cv2.GaussianBlur(depth, (0, 0), 2)
    rise = cv2.dilate(smooth, np.ones((3, 3), np.uint8)) - smooth
    rows, cols = np.nonzero((rise < 0.35) & (depth > 0.35 * depth.max()))
    radii = depth[rows, cols] - 0.3
    merit = smooth[rows, cols] + THICKEST * (rise[rows, cols] == 0)
    found: list[tuple[float, float, float]] = []
    while len(found) < 24 and merit.max(initial=0) > 0:
        best = merit.argmax()
        found.append((rows[best], cols[best], radii[best]))
        merit[np.hypot(rows - rows[best], cols - cols[best]) <= 0.6 * radii[best]] = 0
    discs, outline = np.array(found).reshape(-1, 3), silhouette.outline
    return discs[np.argsort(-_promise(discs, outline))]


def _promise(discs: np.ndarray, outline: Outline) -> np.ndarray:
    """From 0 to 1: a palm is large, and has the thin parts of the mask around it."""
    away = np.hypot(discs[:, :1] - outline.rows, discs[:, 1:2] - outline.cols) / discs[:, 2:]
    fingers = np.clip(3.5 - away, 0, 1) @ (outline.lengths * (outline.thinness + 0.05))
    promise = (fingers + 1) * np.sqrt(discs[:, 2])
    return promise / promise.max(initial=1e-9)


def match(
    silhouette: Silhouette,
    prototypes: Prototypes,
    discs: np.ndarray,
    pins: np.ndarray,
    count: int,
) -> tuple[np.ndarray, np.ndarray]:
    """The states and shapes of up to ``count`` different matches, best first.

    ``pins`` is (n, 3): a keypoint's index, and the row and column where the user has put it.
    """
    contours, known = _views(silhouette, discs)
    weights = known * CELL_WEIGHTS
    handicap = _UNSEEN * (CELL_WEIGHTS.sum() - weights.sum(axis=1))
    unpromising = _UNPROMISING / 3 if silhouette.has_object else _UNPROMISING  # it hides fingers
    handicap += unpromising * np.repeat(1 - _promise(discs, silhouette.outline), 2 * SPOKES)
    rarity = (_RARE * prior.RARITY[prototypes.shapes]).astype(np.float32)

    # Every prototype, rigid, in every view.
    queries = np.hstack([weights * contours, weights]) @ prototypes.index_axes
    costs = queries @ prototypes.index_codes
    costs += ((weights * contours**2).sum(axis=1) + handicap)[:, None]
    pin_costs = _pin_costs(prototypes, discs, pins) if len(pins) else None
    if pin_costs is not None:
        costs += pin_costs
    by_turn = costs.reshape(-1, SPOKES, len(rarity))
    least = by_turn.min(axis=1) + rarity
    shortlist = np.argpartition(least, _SHORTLISTED * count, None)[: _SHORTLISTED * count]
    sheets, chosen = np.divmod(shortlist, len(rarity))
    views = sheets * SPOKES + by_turn[sheets, :, chosen].argmin(axis=1)

    # The nearest ones, deformed.
    misfit = (contours[views] - prototypes.contours[chosen]) * known[views] * np.sqrt(CELL_WEIGHTS)
    along = (prototypes.modes[chosen] @ misfit[..., None])[..., 0]
    deformation = along * prototypes.trust[chosen]
    costs = (misfit**2).sum(axis=1) - (along * deformation).sum(axis=1)
    costs += 0.5 * (handicap[views] + rarity[chosen])
    if pin_costs is not None:
        costs += 0.5 * pin_costs[views, chosen]

    # Refinement would take look-alikes to the same place, so each repeat waits its turn.
    order = np.argsort(costs)
    kinds = (prototypes.shapes[chosen] * 2 + sheets % 2)[order]
    repeats = np.tril(kinds[:, None] == kinds, -1).sum(axis=1)
    best = order[np.argsort(costs[order] * (1 + 0.6 * repeats))[:count]]
    chosen = chosen[best]
    states = prototypes.states[chosen] + (deformation[best, None] @ prototypes.moves[chosen])[:, 0]
    return _placed(states, *_frames(discs, views[best])), prototypes.shapes[chosen]


def match_pins(
    prototypes: Prototypes, pins: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """The same, by the pins alone. What they leave open is upright and of the usual size."""
    wanted = pins[:, 1:] @ (1, 1j)
    theirs = prototypes.keypoints[:, pins[:, 0].astype(int)] @ (1, 1j)
    theirs = np.vstack([theirs, theirs.conj()])
    middles = theirs.mean(axis=1)
    theirs, spread = theirs - middles[:, None], wanted - wanted.mean()
    turns = (theirs.conj() @ spread + 0.02 * THICKEST) / ((abs(theirs) ** 2).sum(axis=1) + 0.02)
    costs = (abs(turns[:, None] * theirs - spread) ** 2).sum(axis=1) / THICKEST**2
    costs += np.log(abs(turns) / THICKEST) ** 2
    costs += 0.025 * np.tile(prior.RARITY[prototypes.shapes], 2)
    best = np.argsort(costs)[:count]
    mirrored, chosen = np.divmod(best, len(prototypes.shapes))
    frames = wanted.mean() - turns[best] * middles[best], turns[best], 1 - 2 * mirrored
    return _placed(prototypes.states[chosen], *frames), prototypes.shapes[chosen]


def _views(silhouette: Silhouette, discs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The contour on each disc's grid, in each order, and which of its cells can be seen."""
    cells = discs[:, None, None, :2] + discs[:, 2, None, None, None] * GRID
    places = np.ascontiguousarray(cells.reshape(len(discs), -1, 2)[..., ::-1], np.float32)
    distance, hidden = (
        cv2.remap(picture, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        for picture in (silhouette.distance, silhouette.hidden.astype(np.float32))
    )
    distance += np.hypot(*(places - places.clip(0, silhouette.hand.shape[::-1])).T).T
    contours, known = (
        values.astype(np.float32)
        .reshape(len(discs), SPOKES, len(RINGS))
        .take(_ORDERS, axis=1)
        .reshape(-1, len(CELL_WEIGHTS))
        for values in (describe(distance / discs[:, 2:]), 1 - 0.9 * hidden)
    )
    return contours, known


def _frames(discs: np.ndarray, views: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each view's centre, its turn and scale, both as row + i column, and its mirroring."""
    disc, order = np.divmod(views, 2 * SPOKES)
    turn = discs[disc, 2] * np.exp(2j * np.pi * order / SPOKES)
    return discs[disc, :2] @ (1, 1j), turn, np.where(order < SPOKES, 1, -1)


def _placed(
    states: np.ndarray, centre: np.ndarray, turn: np.ndarray, mirror: np.ndarray
) -> np.ndarray:
    states = states.astype(float)
    wrist = centre + turn * (states[:, rig.ROW] + 1j * mirror * states[:, rig.COLUMN])
    states[:, rig.ROW], states[:, rig.COLUMN] = wrist.real, wrist.imag
    states[:, rig.MIRROR] = mirror
    states[:, rig.YAW] = mirror * states[:, rig.YAW] + np.angle(turn)
    states[:, rig.LOG_SCALE] += np.log(np.abs(turn))
    states[:, : rig.FREE] = states[:, : rig.FREE].clip(*prior.LIMITS)
    return states


def _pin_costs(prototypes: Prototypes, discs: np.ndarray, pins: np.ndarray) -> np.ndarray:
    """(views, prototypes): the squared distance from keypoints to their pins, in palm radii."""
    centre, turn, mirror = _frames(discs, np.arange(len(discs) * 2 * SPOKES))
    wanted = (pins[:, 1:] @ (1, 1j) - centre[:, None]) / turn[:, None]
    targets = np.hstack([wanted.real, mirror[:, None] * wanted.imag]).astype(np.float32)
    theirs = prototypes.keypoints[:, pins[:, 0].astype(int)].T.reshape(2 * len(pins), -1)
    squares = (targets**2).sum(axis=1)[:, None] - 2 * targets @ theirs + (theirs**2).sum(axis=0)
    return squares * np.float32(_OFF_PIN / len(pins) ** 0.5)
