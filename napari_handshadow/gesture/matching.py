"""How well stretches of a clip follow an example's path, at any pace."""

import numpy as np

from napari_handshadow.compiled import compiled

from .network import Network, Path
from .states import POSITION_WEIGHT, States, hand_costs, motion_costs

_MOST_SAMPLES = 40
#: The weight of a moment of rest, against 1 for the average moment of the gesture.
_REST_WEIGHT = 0.3
#: The cost of being a whole gesture ahead or behind. It centres a range on its gesture.
_OFF_PACE = 0.1
#: Squared distances below this are a hand that holds still.
_TREMOR = 0.03
_LEAST_PROGRESS = -0.3


class Route:
    """A path, ready to be matched. A transition is crossed with the nearest stable shape."""

    def __init__(self, path: Path, network: Network, states: States) -> None:
        self.name, self.frames, self.nodes = path.name, path.frames, np.array(path.nodes)
        stable = np.flatnonzero([network.nodes[node].is_stable for node in path.nodes])
        nearest = abs(np.arange(len(self.nodes))[:, None] - stable).argmin(axis=1)
        self.shape_nodes = self.nodes[stable[nearest]]
        steps, shapes = states[self.nodes], states[self.shape_nodes]
        self.positions = steps.positions - steps.positions.mean(axis=0)
        self.own_costs = hand_costs(shapes, shapes) + motion_costs(steps, steps)

    def distances(
        self, shapes: np.ndarray, motions: np.ndarray, positions: np.ndarray, spans: np.ndarray
    ) -> np.ndarray:
        """For each (start, stop), from the frames' costs at every node and their positions."""
        costs = np.ascontiguousarray(shapes[:, self.shape_nodes] + motions[:, self.nodes])
        return _distances(costs, positions, self.own_costs, self.positions, spans)


@compiled
def _distances(
    costs: np.ndarray,
    positions: np.ndarray,
    own_costs: np.ndarray,
    own_positions: np.ndarray,
    spans: np.ndarray,
) -> np.ndarray:
    step_weights = _salience(own_costs)
    distances = np.full(len(spans), np.inf)
    for index, (start, stop) in enumerate(spans):
        count, steps = min(stop - start, _MOST_SAMPLES), len(own_costs)
        frames = start + (2 * np.arange(count) + 1) * (stop - start) // (2 * count)
        cells, places = costs[frames], positions[frames]
        if min(_progress(cells, own_costs, 0), _progress(cells, own_costs, -1)) < _LEAST_PROGRESS:
            continue
        frame_weights = _salience(cells)
        middle_row, middle_column = places[:, 0].mean(), places[:, 1].mean()
        for frame in range(count):
            for step in range(steps):
                down = places[frame, 0] - middle_row - own_positions[step, 0]
                right = places[frame, 1] - middle_column - own_positions[step, 1]
                ahead = (frame + 0.5) / count - (step + 0.5) / steps
                cells[frame, step] += POSITION_WEIGHT**2 * (down**2 + right**2)
                cells[frame, step] += _OFF_PACE * ahead**2
        distances[index] = np.sqrt(warped_cost(cells, frame_weights, step_weights))
    return distances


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
    """About 1 if the frames go where the path goes from one of its ends, and -1 if they stay.

    An idle hand is near a small gesture by distance alone. This difference tells them apart, and
    whatever else differs between two takes cancels in it.
    """
    gained = possible = _TREMOR**2 * len(own_costs)
    for step in range(len(own_costs)):
        nearer = -np.inf
        for frame in range(len(costs)):
            nearer = max(nearer, costs[frame, end] - costs[frame, step])
        gained += own_costs[step, end] * nearer
        possible += own_costs[step, end] ** 2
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
