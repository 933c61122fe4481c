"""Follows a hand through the network, and predicts it where the frames do not show it."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import find_objects, label

from napari_handshadow.compiled import compiled

from .matching import Costs
from .network import Network
from .observations import Observations

HYPOTHESES = 4
#: The costs of leaving the links, and of a stable node for a blurred frame or the reverse.
_JUMP, _OTHER_KIND = 0.5, 0.2
_HAND_REACH, _FITTING_ROUNDS = 3.3, 8


@dataclass(frozen=True, eq=False)
class Track:
    """Where the hands are in each frame, blurred or not. NaN stands for no hand."""

    positions: np.ndarray  # (n, 2 hands, 2): each palm's row and column
    motions: np.ndarray  # (n, 2 hands, 2): pixels to the next frame
    contours: np.ndarray  # (n, 2 hands, points, 2): rows and columns
    sources: np.ndarray  # (n,): the sharp frame whose contours were moved here, or the frame itself
    warps: np.ndarray  # (n, 2 hands, 2, 3): from (row, column, 1) in that frame to this one
    nodes: np.ndarray  # (n, HYPOTHESES): the node taken, then its best rivals; -1 for none

    def mask(self, frame: int, shape: tuple[int, ...]) -> np.ndarray:
        """The predicted hands, as (H, W) bool."""
        mask = np.zeros(shape[:2], np.uint8)
        for contour in self.contours[frame]:
            if np.isfinite(contour).all():
                cv2.fillPoly(mask, [np.rint(16 * contour[:, ::-1]).astype(np.int32)], (1,), shift=4)
        return mask.view(bool)


def predict(seen: Observations) -> Track:
    """Without a model: a blurred frame gets the sharp contour before or after it, fitted."""
    return _track(seen, seen.positions, np.full((len(seen), HYPOTHESES), -1))


def follow(seen: Observations, network: Network, matched: Costs) -> Track:
    """With a model: a hand that was lost for a moment moves as its nodes did."""
    shapes, motions, _ = matched
    is_stable = np.array([node.is_stable for node in network.nodes])
    is_sharp = ~seen.blurred[:, None]
    costs = np.where(is_sharp & is_stable, shapes, 0) + motions * ~seen.lost[:, None]
    # A shapeless node must not win for having nothing to get wrong.
    least = shapes[:, is_stable].min(axis=1, keepdims=True)
    costs += is_sharp * ~is_stable * least + np.float32(_OTHER_KIND) * (is_sharp != is_stable)
    costs[~seen.has_hand] = 0
    nodes = best_walks(costs, np.array(network.links, np.int64).reshape(-1, 2))
    nodes[~seen.has_hand] = -1

    positions = seen.positions.copy()
    for (gap,) in find_objects(label(seen.lost)[0]) if len(seen) else ():
        if gap.start > 0 and gap.stop < len(seen):
            walk = nodes[gap.start - 1 : gap.stop + 1, 0]
            places = np.array([network.nodes[node].position for node in walk])
            detour = places - np.linspace(places[0], places[-1], len(places))
            positions[gap, 0] += detour[1:-1] * seen.radii[gap, :1]
    return _track(seen, positions, nodes)


def _track(seen: Observations, positions: np.ndarray, nodes: np.ndarray) -> Track:
    """Points are complex here, so that a turn is a product."""
    palms = positions @ np.array([1, 1j], np.complex64)
    outlines = (seen.contours * seen.radii[..., None, None]) @ np.array([1, 1j], np.complex64)
    sources, turns, shifts = np.arange(len(seen)), np.ones_like(palms), np.zeros_like(palms)
    hands, absences = np.isfinite(seen.radii), np.cumsum(~seen.has_hand)
    sharp = np.flatnonzero(seen.has_hand & ~seen.blurred)
    for frame in np.flatnonzero(seen.blurred):
        after, least = np.searchsorted(sharp, frame), np.inf
        for source in sharp[max(0, after - 1) : after + 1]:
            if absences[source] != absences[frame] or (hands[source] != hands[frame]).any():
                continue
            fits = np.array([(1, 0, abs(source - frame))] * 2, complex)
            for hand in np.flatnonzero(hands[frame] & ~seen.lost[frame]):
                fits[hand] = _fit(
                    outlines[source, hand], outlines[frame, hand], seen.radii[source, hand]
                )
            if (misfit := fits[hands[frame], 2].real.sum()) < least:
                least, sources[frame], (turns[frame], shifts[frame]) = misfit, source, fits.T[:2]
    contours = outlines[sources] * turns[..., None] + (palms + shifts)[..., None]
    offsets = palms + shifts - turns * palms[sources]
    warps = _pairs(np.stack([turns, 1j * turns, offsets], axis=2)).swapaxes(2, 3)
    motions = np.diff(positions, axis=0, append=positions[-1:])
    return Track(positions, motions, _pairs(contours), sources, warps, nodes)


def _pairs(points: np.ndarray) -> np.ndarray:
    return np.stack([points.real, points.imag], axis=-1)


def _fit(sharp: np.ndarray, smeared: np.ndarray, radius: float) -> tuple[complex, complex, float]:
    """The turn and shift that lay a sharp outline on a smeared one, and the gap that is left."""
    points = sharp[abs(sharp) <= max(_HAND_REACH * radius, abs(sharp).min())]
    turn, shift = 1 + 0j, 0j
    for _ in range(_FITTING_ROUNDS):
        gaps = abs((points * turn + shift)[:, None] - smeared)
        nearest = smeared[gaps.argmin(axis=1)]
        turn = np.exp(1j * np.angle(np.vdot(points - points.mean(), nearest - nearest.mean())))
        shift = nearest.mean() - turn * points.mean()
    return turn, shift, gaps.min(axis=1).mean()


@compiled
def best_walks(costs: np.ndarray, links: np.ndarray) -> np.ndarray:
    """Each frame's node on the cheapest walk, then the other nodes that led at that frame.

    Every node holds a hypothesis, which stays, follows a link, or jumps at a price.
    """
    frames, count = costs.shape
    came_from = np.empty((frames, count), np.int32)
    leaders = np.full((frames, HYPOTHESES), -1)
    totals, leader = np.zeros(count), 0
    for frame in range(frames):
        before = totals.copy()
        for node in range(count):
            jumps = before[leader] + _JUMP < before[node]
            came_from[frame, node] = leader if jumps else node
            totals[node] = min(before[leader] + _JUMP, before[node])
        for source, target in links:
            if before[source] < totals[target]:
                totals[target], came_from[frame, target] = before[source], source
        totals += costs[frame]
        rest = totals.copy()
        for rank in range(min(HYPOTHESES, count)):
            leaders[frame, rank] = rest.argmin()
            rest[leaders[frame, rank]] = np.inf
        leader = leaders[frame, 0]
    for frame in range(frames - 1, -1, -1):
        moved = leader
        for rank in range(HYPOTHESES):
            leaders[frame, rank], moved = moved, leaders[frame, rank]
            if moved == leader:
                break
        leader = came_from[frame, leader]
    return leaders
