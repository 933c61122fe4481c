"""What frames and nodes are compared by: shape, motion and position."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from .observations import Observations, steady_steps
from .shapes import shape_costs

#: Beyond this many radii a second, the direction of a motion matters more than its speed.
_BRISK = 6.0
_MOTION_WEIGHT, _BUSTLE_WEIGHT, POSITION_WEIGHT = 0.55, 0.7, 0.14
#: Two hands are smaller in the frame and their masks rougher, so each counts for under a half.
_OTHER_NUMBER_OF_HANDS, _EACH_OF_TWO = 0.3, 0.4


@dataclass(frozen=True, eq=False)
class States:
    shapes: np.ndarray  # (n, 2, SHAPE_SIZE), zero for a hand that is not there
    motions: np.ndarray  # (n, 4), weighted: down, right, the hands' parting, and bustle
    positions: np.ndarray  # (n, 2), in radii

    def __getitem__(self, index: slice | np.ndarray) -> "States":
        return States(self.shapes[index], self.motions[index], self.positions[index])

    @property
    def is_still(self) -> np.ndarray:
        return np.linalg.norm(self.motions[:, :3], axis=1) < _MOTION_WEIGHT / 3

    def __len__(self) -> int:
        return len(self.shapes)


def states_of(seen: Observations) -> States:
    """A blurred frame has no shape of its own, so it takes that of the nearest sharp one."""
    has_two = np.isfinite(seen.radii[:, 1:])
    first, second = np.nan_to_num(seen.motions).transpose(1, 0, 2)
    apart = np.nan_to_num(seen.positions[:, 1] - seen.positions[:, 0])
    parting = ((second - first) * apart).sum(axis=1) / (2 * np.hypot(*apart.T) + 1e-6)
    motions = np.c_[np.where(has_two, (first + second) / 2, first), parting]
    motions *= _MOTION_WEIGHT / np.hypot(np.linalg.norm(motions, axis=1), _BRISK)[:, None]
    bustle = seen.bustle.sum(axis=1) / (1 + has_two[:, 0])
    bustle = _BUSTLE_WEIGHT * bustle / np.hypot(bustle, _BRISK)
    palms = np.where(has_two, seen.positions.mean(axis=1), seen.positions[:, 0])
    # Summed steps, as the hand's size may change over a long clip.
    positions = np.nan_to_num(steady_steps(palms) / seen.radii[:, :1]).cumsum(0, np.float32)
    return States(seen.shapes[seen.nearest_sharp()], np.c_[motions, bustle], positions)


def motion_costs(first: States, second: States) -> np.ndarray:
    return cdist(first.motions, second.motions, "sqeuclidean").astype(np.float32)


def hand_costs(first: States, second: States, exact: bool = False) -> np.ndarray:
    """Squared distances between shapes, with two hands paired in whichever way fits better."""
    ones, others = first.shapes, second.shapes
    costs = shape_costs(ones[:, 0], others[:, 0], exact)
    one_has_two, other_has_two = ones[:, 1:].any(axis=2), others[:, 1].any(axis=1)
    rows, columns = np.flatnonzero(one_has_two), np.flatnonzero(other_has_two)
    below = shape_costs(ones[rows, 1], others[:, 0], exact)
    beside = shape_costs(ones[:, 0], others[columns, 1], exact)
    both = np.ix_(rows, columns)
    straight = costs[both] + shape_costs(ones[rows, 1], others[columns, 1], exact)
    costs[rows] = np.minimum(costs[rows], below)
    costs[:, columns] = np.minimum(costs[:, columns], beside)
    costs[both] = np.minimum(straight, below[:, columns] + beside[rows]) * _EACH_OF_TWO
    return costs + np.float32(_OTHER_NUMBER_OF_HANDS) * (one_has_two != other_has_two)
