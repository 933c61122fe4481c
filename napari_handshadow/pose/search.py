"""From matched prototypes to one fit: refine many a little, and the best few to the end."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from . import prior, rig
from .cache import load_prototypes
from .edges import edge_field, match_rims, palm_odds, shading
from .hand_pose import Side
from .matching import match, match_pins, palm_discs
from .refine import Evidence, refine
from .silhouette import UNIT, Silhouette

_TRIED, _TRIED_BY_PINS = 36, 10
#: Each round's steps, by their slack, and how many fits go on from it.
_ROUNDS = (((4, 3, 2), 15), ((2, 1.5, 1.2, 1), 8))
_FOLLOWING = (3, 2, 1.5, 1, 1, 1, 1, 1)
_NO_PINS, _NO_EDGES = np.zeros((0, 3)), np.zeros((0, 4))
#: The clarity that an edge has by chance, and what clarity beyond it takes off a fit's cost.
_CHANCE_EDGE, _EDGE_WEIGHT = 0.25, 0.7
#: What leaves the picture is far more often the arm than the hand.
_LEAVING_BY_THE_HAND = 5
#: Per e-fold by which the palm is thinner than the rest of its blob, beyond what an arm explains.
_SMALL = 15
#: A fit that costs this much more is e times less likely. Neighbouring points err together.
_TEMPERATURE = 4


@dataclass(frozen=True)
class Target:
    """What a hand is fitted to: a silhouette, and the photo's brightness in the same window."""

    silhouette: Silhouette
    grey: np.ndarray
    trust_outline: bool

    @cached_property
    def shade(self) -> np.ndarray:
        return shading(self.grey, self.silhouette)

    @cached_property
    def edges(self) -> np.ndarray:
        return edge_field(self.shade, self.silhouette, self.trust_outline)


@dataclass
class Fit:
    """A state in its target's window, and the row of ``prior.SHAPES`` that it is a case of."""

    state: np.ndarray
    shape: int
    cost: float = np.inf
    strain: float = 0  # the prior's part of the cost
    clarity: float = 0  # of the edges that the photo has along its inner rims
    agreement: float = 1  # the share of keypoints on which the other likely fits agree

    @classmethod
    def of(cls, state: np.ndarray) -> "Fit":
        """As a case of the shape that is nearest."""
        state[: rig.FREE] = state[: rig.FREE].clip(*prior.LIMITS)
        apart = (state - prior.shapes_facing(state[rig.FACING]))[:, : rig.FREE]
        strains = 0.5 * (apart @ prior.PRECISION * apart).sum(axis=1) + prior.RARITY
        return cls(state, int(strains.argmin()))

    def improve(
        self,
        target: Target,
        pins: np.ndarray,
        slack: tuple[float, ...],
        edges: np.ndarray = _NO_EDGES,
    ) -> None:
        seen, state = target.silhouette, self.state
        evidence = Evidence(seen.outline, seen.trespass, seen.hidden, edges, pins)
        usual, steps = prior.shapes_facing(state[rig.FACING])[self.shape], np.array(slack, float)
        misfit, strain = refine(state, usual, prior.PRECISION, prior.LIMITS, evidence, steps)
        self.strain = strain + prior.RARITY[self.shape]
        self.cost = misfit + self.strain
        self.cost += _SMALL * max(math.log(0.7 * UNIT) - state[rig.LOG_SCALE], 0)
        if len(seen.exits):
            up_the_arm = math.cos(state[rig.YAW]), math.sin(state[rig.YAW])
            behind = max(((seen.exits - state[rig.ROW : rig.LOG_SCALE]) @ up_the_arm).tolist())
            self.cost += _LEAVING_BY_THE_HAND * (behind < -6 * math.exp(state[rig.LOG_SCALE]))

    def use_edges(self, target: Target, pins: np.ndarray, side: Side | None, palm: float) -> None:
        """Decide between palm and back, unless the side does, and follow the edges in view.

        ``palm`` is the log odds of a palm before the edges are seen.
        """
        options = []
        for facing in (rig.BACK, rig.PALM) if side is None else (_facing(self.state, side),):
            self.state[rig.FACING] = facing
            rims = match_rims(*rig.project(self.state)[:2], target.edges)
            support = rims[:, 3:].sum() / 2 - _CHANCE_EDGE * len(rims) + palm * facing
            options.append((support, facing, rims))
        support, self.state[rig.FACING], rims = max(options, key=lambda option: option[0])
        edges = rims[:, :4].copy()
        edges[:, 3] = np.maximum(edges[:, 3] - 0.4, 0)
        self.improve(target, pins, (1, 1, 1), edges)
        self.cost -= _EDGE_WEIGHT * support
        depths = target.silhouette.depth[target.silhouette.pixels(edges[:, 1:3])]
        self.clarity = edges[:, 3] @ (depths > 0.3 * UNIT)  # any blob has an edge round it


def _facing(state: np.ndarray, side: Side) -> float:
    return rig.BACK if (state[rig.MIRROR] < 0) == (side == "left") else rig.PALM


def search(
    target: Target,
    pins: np.ndarray = _NO_PINS,
    side: Side | None = None,
    start: Fit | None = None,
    thorough: bool = False,
) -> Fit | None:
    """The best fit among the prototypes and ``start``, if there is anything to fit to."""
    prototypes, silhouette = load_prototypes(), target.silhouette
    thorough |= silhouette.has_object
    matches = [match_pins(prototypes, pins, _TRIED_BY_PINS)] if len(pins) else []
    if len(discs := palm_discs(silhouette, thorough)):
        matches.append(match(silhouette, prototypes, discs, pins, _TRIED * (1 + thorough)))
    fits = [Fit(*found) for states, shapes in matches for found in zip(states, shapes, strict=True)]
    for slack, kept in _ROUNDS if fits else ():
        for fit in fits:
            fit.improve(target, pins, slack)
        fits = _leading(fits, kept)
    if start:
        fits = _leading([follow(target, start, pins, side), *fits], len(fits) + 1)
    if not fits:
        return None
    palm = palm_odds(target.shade, silhouette, rig.keypoints_of(fits[0].state))
    for fit in fits:
        fit.use_edges(target, pins, side, palm)
    return _consensus(fits)


def follow(target: Target, fit: Fit, pins: np.ndarray, side: Side | None) -> Fit:
    """Bend one fit to its pins, without a change of side that nobody asked for."""
    if side:
        fit.state[rig.FACING] = _facing(fit.state, side)
    fit.improve(target, pins, _FOLLOWING)
    return fit


def likeness(keypoints: np.ndarray) -> np.ndarray:
    """(n, n): the share of (n, 21, 2) keypoints that two hands have in about the same place."""
    places, sizes = keypoints @ (1, 1j), np.ptp(keypoints, axis=1).max(axis=1)[:, None, None]
    return np.exp(-((abs(places[:, None] - places) / (0.12 * sizes)) ** 2)).mean(axis=2)


def _keypoints(fits: list[Fit]) -> np.ndarray:
    return np.array([rig.keypoints_of(fit.state) for fit in fits])


def _leading(fits: list[Fit], count: int) -> list[Fit]:
    """The cheapest, without those that have run into a cheaper one."""
    fits = sorted(fits, key=lambda fit: fit.cost)
    repeats = np.tril(likeness(_keypoints(fits)) > 0.94, -1).any(axis=1)
    return [fits[index] for index in np.flatnonzero(~repeats)[:count]]


def _consensus(fits: list[Fit]) -> Fit:
    """The fit whose keypoints the others, weighed by their likelihood, support most."""
    costs = np.array([fit.cost for fit in fits])
    odds = np.exp((costs.min() - costs) / _TEMPERATURE)
    agreement = likeness(_keypoints(fits)) @ odds / odds.sum()
    fit = fits[agreement.argmax()]
    fit.agreement = float(agreement.max())
    return fit
