"""The shape transition network: the examples' frames clustered into nodes, linked in time."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.spatial.distance import cdist

from .observations import Observations
from .states import POSITION_WEIGHT, States, hand_costs, motion_costs, states_of

_MOST_STEPS = 32
#: A frame joins the nearest node of its kind within this squared distance, or founds one.
_SAME_NODE = 0.02


@dataclass(frozen=True, eq=False)
class Node:
    """Lengths are in palm radii, as rows and columns."""

    position: np.ndarray  # from where its example began
    motion: np.ndarray  # a second
    contours: tuple[np.ndarray, ...]  # each hand's, around the first palm; none in a transition

    @property
    def is_stable(self) -> bool:
        return bool(self.contours)


@dataclass(frozen=True, eq=False)
class Path:
    """One example: its node at even steps through its frames."""

    name: str
    nodes: tuple[int, ...]
    frames: int


@dataclass(frozen=True, eq=False)
class Network:
    nodes: tuple[Node, ...]
    links: tuple[tuple[int, int], ...]  # from one node to the next
    paths: tuple[Path, ...]


def build_network(
    examples: list[tuple[Observations, str]], tick: Callable[[], None]
) -> tuple[Network, States]:
    """The network and its nodes' states, from examples that show a hand in every frame."""
    nodes: list[Node] = []
    paths = []
    known = states_of(examples[0][0][:0])
    for seen, name in examples:
        tick()
        steps = evenly(len(seen))
        states = states_of(seen)[steps]
        is_stable = ~seen.blurred[steps]
        if not is_stable.any():  # a poor shape is better than none
            is_stable[:] = True
        everything = _joined(known, states)
        kinds = np.array([*(node.is_stable for node in nodes), *is_stable])
        costs = hand_costs(states, everything, exact=True) * is_stable[:, None]
        costs += motion_costs(states, everything)
        costs += POSITION_WEIGHT**2 * cdist(states.positions, everything.positions, "sqeuclidean")
        costs[is_stable[:, None] != kinds] = np.inf
        founders, path = list(range(len(nodes))), []
        for step, frame in enumerate(steps):
            if costs[step, founders].min(initial=np.inf) > _SAME_NODE:
                founders.append(len(known) + step)
                contours = _contours(seen, frame) if is_stable[step] else ()
                nodes.append(Node(states.positions[step], seen.motions[frame, 0].copy(), contours))
            path.append(int(costs[step, founders].argmin()))
        known = everything[np.array(founders)]
        paths.append(Path(name, tuple(path), len(seen)))
    links = {(one, other) for path in paths for one, other in pairwise(path.nodes) if one != other}
    return Network(tuple(nodes), tuple(sorted(links)), tuple(paths)), known


def evenly(count: int) -> np.ndarray:
    """The frames that stand for a clip of this length."""
    return np.linspace(0, count - 1, min(count, _MOST_STEPS)).round().astype(int)


def _joined(first: States, second: States) -> States:
    return States(
        *map(np.concatenate, zip(vars(first).values(), vars(second).values(), strict=True))
    )


def _contours(seen: Observations, frame: int) -> tuple[np.ndarray, ...]:
    palms, radii = seen.positions[frame], seen.radii[frame]
    return tuple(
        (palms[hand] - palms[0] + radii[hand] * seen.contours[frame, hand]) / radii[0]
        for hand in np.flatnonzero(np.isfinite(radii))
    )
