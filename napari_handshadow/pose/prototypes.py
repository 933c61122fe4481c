"""Sparse appearances of the hand, each with the space in which its contour may deform.

A contour is described by its distance from the points of a polar grid about the palm. That needs
no pairing of contour points, which touching fingers and held objects would upset, and turning or
mirroring the hand only reorders the grid.
"""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from . import prior, rig

SPOKES, DIMENSIONS = 48, 20
#: In radii of the largest disc within the palm.
RINGS = np.array([1.1, 1.35, 1.65, 1.95, 2.3, 2.65, 3.0, 3.4])
_TURNS = np.arange(SPOKES) * 2 * np.pi / SPOKES
#: Rows and columns, (SPOKES, rings, 2). Spoke 0 points up, and the rest follow anticlockwise.
GRID = -np.c_[np.cos(_TURNS), np.sin(_TURNS)][:, None] * RINGS[:, None]
#: An arm may be bare, sleeved or bent, so the cells towards it count little.
CELL_WEIGHTS = np.interp(GRID[..., 0], (0.7, 1.6), (1, 0.15)).astype(np.float32).ravel()

_PER_SHAPE, _VARIANTS, _INDEX_RANK = 70, 64, 96
_DEFORMATION = 0.55  # of the prior's spread
_NOISE = 0.06  # in a cell, of what no deformation explains
#: The placement and the viewpoint, which stray by their own amounts and not by the prior's.
_ROUGH = [rig.YAW, rig.ROW, rig.COLUMN, rig.LOG_SCALE, rig.PITCH, rig.ROLL]
_SPREAD = np.linalg.cholesky(prior.COVARIANCE).T
_SPREAD[:, _ROUGH] = 0

Progress = Callable[[int, int], None]


class Prototypes(NamedTuple):
    """All are upright, with the palm's disc at the origin and of radius 1."""

    shapes: np.ndarray  # (n,): rows of ``prior.SHAPES``
    states: np.ndarray  # (n, STATE_SIZE)
    keypoints: np.ndarray  # (n, 21, 2)
    contours: np.ndarray  # (n, cells)
    modes: np.ndarray  # (n, DIMENSIONS, cells): principal components, of unit length
    trust: np.ndarray  # (n, DIMENSIONS): the share of a move along a mode that is not noise
    moves: np.ndarray  # (n, DIMENSIONS, STATE_SIZE): the change of state along each mode
    index_axes: np.ndarray  # (2 cells, rank) and
    index_codes: np.ndarray  # (rank, n): their product is -2 contours, stacked on contours squared


def describe(distances: np.ndarray) -> np.ndarray:
    """What a cell holds, for a distance from the contour in palm radii."""
    return np.tanh(2 * np.maximum(distances, -0.12))


def build(progress: Progress | None = None) -> Prototypes:
    random = np.random.default_rng(0)
    counts = np.ceil(_PER_SHAPE * np.exp(-0.225 * prior.RARITY)).astype(int)
    shapes = np.repeat(np.arange(len(counts)), counts)
    built = []
    for done, shape in enumerate(shapes, 1):
        state = _strayed(prior.SHAPES[shape], random, 1, 0.6)[0]
        # The palm's disc sets the scale, so the hand's build matters more than its prior says.
        state[rig.FINGER_GIRTH : rig.FREE] *= 1.4
        state[[rig.PITCH, rig.ROLL]] = np.radians(_viewpoint(random))
        built.append(_prototype(_centred(state), random))
        if progress and (done % 16 == 0 or done == len(shapes)):
            progress(done, len(shapes))
    states, keypoints, contours, modes, trust, moves = (
        np.array(column, np.float32) for column in zip(*built, strict=True)
    )
    stacked = np.hstack([-2 * contours, contours**2])
    axes = np.linalg.eigh(stacked.T @ stacked)[1][:, -_INDEX_RANK:].copy()
    codes = axes.T @ stacked.T
    return Prototypes(shapes, states, keypoints, contours, modes, trust, moves, axes, codes)


def _viewpoint(random: np.random.Generator) -> np.ndarray:
    """Pitch and roll in degrees: mostly face on, sometimes from anywhere."""
    if random.random() < 0.25:
        return random.uniform((-50, -100), (50, 100))
    return random.normal(0, (13, 22))


def _strayed(state: np.ndarray, random: np.random.Generator, count: int, by: float) -> np.ndarray:
    states = np.tile(state, (count, 1))
    moved = state[: rig.FREE] + by * random.standard_normal((count, rig.FREE)) @ _SPREAD
    states[:, : rig.FREE] = moved.clip(*prior.LIMITS)
    return states


_RASTER_STEP = 0.3
_RASTER = np.moveaxis(np.mgrid[-14:3:_RASTER_STEP, -8:8:_RASTER_STEP], 0, -1)


def _centred(state: np.ndarray) -> np.ndarray:
    inside = (rig.distance_from(state, _RASTER) < 0).view(np.uint8)
    depth = cv2.distanceTransform(inside, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    depth[_RASTER[..., 0] > -2.5] = 0
    radius = (depth.max() - 0.3) * _RASTER_STEP
    state[[rig.ROW, rig.COLUMN]] = -_RASTER[depth > 0.97 * depth.max()].mean(axis=0) / radius
    state[rig.LOG_SCALE] = -np.log(radius)
    return state


def _prototype(state: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, ...]:
    variants = _strayed(state, random, _VARIANTS, _DEFORMATION)
    # The palm's disc is found only roughly, and a turn only to the nearest spoke.
    variants[:, _ROUGH] += random.normal(0, (0.03, 0.13, 0.07, 0.05, 0.12, 0.17), (_VARIANTS, 6))
    rows, cols = np.ascontiguousarray(GRID.reshape(-1, 2).T)
    distances = [rig.nearest_capsules(*rig.project(one)[:2], rows, cols)[0] for one in variants]
    contours = describe(np.array(distances))
    mean = contours.mean(axis=0)
    deviations = (contours - mean) * np.sqrt(CELL_WEIGHTS)
    energies, mixes = np.linalg.eigh(deviations @ deviations.T)
    energies, mixes = energies[-DIMENSIONS:], mixes[:, -DIMENSIONS:]
    mixes = (mixes / np.sqrt(energies)).T
    trust = energies / (energies + _VARIANTS * 8 * _NOISE**2)
    middle = variants.mean(axis=0)
    return (
        middle,
        rig.keypoints_of(middle),
        mean,
        mixes @ deviations,
        trust,
        mixes @ (variants - middle),
    )
