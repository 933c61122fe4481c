"""How well stretches of a clip follow an example's path, at any pace."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from napari_handshadow.compiled import compiled

from .network import Network, Path
from .states import POSITION_WEIGHT, States, hand_costs, motion_costs

#: Motion further than this from every path is no known gesture.
FURTHEST = 0.47
_MOST_SAMPLES, _CHUNK = 40, 2048
#: The weight of a moment of rest, against 1 for the average moment of the gesture.
_REST_WEIGHT = 0.3
#: Squared distances: a hand that holds still, and one that plainly does not.
_TREMOR, _CLEAR_CHANGE = 0.03, 0.15
_ENOUGH_PROGRESS, _LAG = 0.35, 0.6
#: How two takes differ at rest is due to sleeve, view and light, so part of it is let off.
_EXCUSED, _MOST_EXCUSED = 0.6, 0.12
#: Added to the distance for leaving out a hand's way into or out of the view.
TRIMMED = 0.04


class Costs(NamedTuple):
    """A clip against the network: (frames, nodes) by shape and by motion, and its positions."""

    shapes: np.ndarray
    motions: np.ndarray
    positions: np.ndarray


class Demands(NamedTuple):
    least_progress: float  # along the path, as ``_progress`` measures it
    off_pace: float  # the cost of being a whole gesture ahead or behind


def frame_costs(frames: States, nodes: States, tick: Callable[[], None]) -> Costs:
    shapes, motions = np.empty((2, len(frames), len(nodes)), np.float32)
    for start in range(0, len(frames), _CHUNK):
        tick()
        some = slice(start, start + _CHUNK)
        shapes[some] = hand_costs(frames[some], nodes)
        motions[some] = motion_costs(frames[some], nodes)
    return Costs(shapes, motions, frames.positions)


def parts(states: States) -> list[slice]:
    """The whole; and, if it begins or ends on the move, the part from first halt to last."""
    count, halts = len(states), np.flatnonzero(states.is_still)
    start = int(min(halts[halts < count / 3], default=0))
    stop = int(max(halts[halts >= 2 * count / 3] + 1, default=count))
    return [slice(0, count), slice(start, stop)][: 1 + (stop - start < count)]


class Route:
    """A path, ready to be matched. A transition is crossed with the nearest stable shape."""

    def __init__(self, path: Path, network: Network, states: States, part: slice) -> None:
        self.name, self.nodes = path.name, np.array(path.nodes)[part]
        self.frames = path.frames * len(self.nodes) / len(path.nodes)
        self.penalty = TRIMMED * (len(self.nodes) < len(path.nodes))
        stable = np.flatnonzero([network.nodes[node].is_stable for node in path.nodes])
        nearest = abs(np.arange(len(path.nodes))[part, None] - stable).argmin(axis=1)
        self.shape_nodes = np.array(path.nodes)[stable[nearest]]
        steps, shapes = states[self.nodes], states[self.shape_nodes]
        self.positions = steps.positions - steps.positions.mean(axis=0)
        self.own_costs = hand_costs(shapes, shapes) + motion_costs(steps, steps)

    def distances(self, costs: Costs, spans: np.ndarray, demands: Demands) -> np.ndarray:
        """For each (start, stop); infinite if it makes less than that progress along the path."""
        cells = costs.shapes[:, self.shape_nodes] + costs.motions[:, self.nodes]
        theirs = np.ascontiguousarray(cells), costs.positions
        own = np.ascontiguousarray(self.own_costs), self.positions
        return self.penalty + _distances(*theirs, *own, spans, *demands)

    def lag(self, costs: Costs, frames: np.ndarray, own_costs: np.ndarray) -> float:
        """Progress the other way round: the distance added if these frames go where it does not."""
        cells = costs.shapes[frames][:, self.shape_nodes] + costs.motions[frames][:, self.nodes]
        steps, own = np.ascontiguousarray(cells.T), np.ascontiguousarray(own_costs)
        return _lag(min(_progress(steps, own, end) for end in (0, -1)))


@compiled
def _distances(
    costs: np.ndarray,
    positions: np.ndarray,
    own_costs: np.ndarray,
    own_positions: np.ndarray,
    spans: np.ndarray,
    least_progress: float,
    off_pace: float,
) -> np.ndarray:
    step_weights = _salience(own_costs)
    distances = np.full(len(spans), np.inf)
    for index, (start, stop) in enumerate(spans):
        count, steps = min(stop - start, _MOST_SAMPLES), len(own_costs)
        frames = start + (2 * np.arange(count) + 1) * (stop - start) // (2 * count)
        cells, places = costs[frames], positions[frames]
        progress = min(_progress(cells, own_costs, 0), _progress(cells, own_costs, -1))
        if progress < least_progress:
            continue
        at_rest = min(cells[:, 0].min(), cells[:, -1].min())
        frame_weights = _salience(cells)
        middle_row, middle_column = places[:, 0].mean(), places[:, 1].mean()
        for frame in range(count):
            for step in range(steps):
                down = places[frame, 0] - middle_row - own_positions[step, 0]
                right = places[frame, 1] - middle_column - own_positions[step, 1]
                ahead = (frame + 0.5) / count - (step + 0.5) / steps
                cells[frame, step] += POSITION_WEIGHT**2 * (down**2 + right**2)
                cells[frame, step] += off_pace * ahead**2
        cost = warped_cost(cells, frame_weights, step_weights)
        excused = _EXCUSED * min(at_rest, cost, _MOST_EXCUSED)
        distances[index] = np.sqrt(cost - excused) + _lag(progress)
    return distances


@compiled
def _lag(progress: float) -> float:
    """What too little progress adds to a distance."""
    return _LAG * max(0.0, _ENOUGH_PROGRESS - progress)


@compiled
def _salience(costs: np.ndarray) -> np.ndarray:
    """Weights that sum to 1, low for rows like the path's first or last step, which are rest."""
    weights = np.empty(len(costs))
    for row in range(len(costs)):
        weights[row] = np.sqrt(min(costs[row, 0], costs[row, -1]))
    weights -= weights.min()
    weights += _REST_WEIGHT * weights.mean() + _TREMOR
    return weights / weights.sum()


@compiled
def _progress(costs: np.ndarray, own_costs: np.ndarray, end: int) -> float:
    """Up to 1 if the frames go where the path goes from one of its ends, down to -1 if they stay.

    An idle hand is near a small gesture by distance alone. This difference tells them apart, and
    whatever else differs between two takes cancels in it.
    """
    gained = possible = _TREMOR / 3 * len(own_costs)
    for step in range(len(own_costs)):
        nearer, before = -np.inf, costs[0, end] - costs[0, step]
        for frame in range(min(1, len(costs) - 1), len(costs)):
            now = costs[frame, end] - costs[frame, step]
            nearer, before = max(nearer, min(now, before)), now  # one frame may be a flicker
        away = own_costs[step, end] + 1e-6
        weight = min(away, _CLEAR_CHANGE)  # so that one wild step does not decide
        gained += weight * max(-1.0, min(nearer / away, 1.0))
        possible += weight
    return gained / possible


@compiled
def warped_cost(costs: np.ndarray, row_weights: np.ndarray, column_weights: np.ndarray) -> float:
    """The least mean cost of a walk from corner to corner, which pays each row's and column's
    weight where it enters them. Every step of the path holds a hypothesis in ``totals``."""
    totals = np.full(len(column_weights) + 1, np.inf)
    for row, row_weight in enumerate(row_weights):
        diagonal = 0.0 if row == 0 else np.inf
        for column, column_weight in enumerate(column_weights):
            down, across = costs[row, column] * row_weight, costs[row, column] * column_weight
            best = min(diagonal + down + across, totals[column + 1] + down, totals[column] + across)
            diagonal, totals[column + 1] = totals[column + 1], best
    return totals[-1] / 2
