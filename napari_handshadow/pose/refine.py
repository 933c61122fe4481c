"""Damped Gauss-Newton steps on a state, within the joints' limits.

The contour draws the nearest capsule to itself, the background pushes capsules out, edges in the
photo draw the capsules that they were matched with, pins draw their keypoints, and the prior
holds whatever none of these decide. Losses are robust, so a false piece of contour is let go.
Costs are negative log likelihoods.
"""

from typing import NamedTuple

import numpy as np

from ..compiled import compiled
from .rig import (
    CAPSULES,
    ENDS,
    FIRST_OF_FINGERS,
    FIRST_OF_PALM,
    FREE,
    GIRTHS,
    LOG_SCALE,
    PITCH,
    RIM_POINTS,
    ROLL,
    WRIST_JOINT,
    foot,
    nearest_capsules,
    project,
    rim_point,
)
from .silhouette import UNIT, Outline

#: How far the contour is expected from the model's, and a keypoint from its pin.
_TOLERANCE, _PIN_TOLERANCE = 0.19 * UNIT, 0.3 * UNIT
#: The weight of a pixel of contour, of a rim point in the background, and of an edge's clarity.
_CONTOUR, _TRESPASS, _EDGE = 0.5 / UNIT, 0.55, 0.3
#: The greatest loss of a stray contour, and of one behind the wrist that is too thick for a finger.
_STRAY, _ARM = 3.0, 0.4
_UNSEEN = 0.2  # the cost of a rim point that is out of view
#: Of Student's t, for the viewpoint: most hands face the camera, but any view happens.
_DEGREES_OF_FREEDOM = 6.0
_DAMPING = 0.8
_CROWDED = 2.5  # per square centimetre by which two fingers' joints are too close


class Evidence(NamedTuple):
    outline: Outline
    trespass: np.ndarray  # (H, W) float32: pixels into the background
    hidden: np.ndarray  # (H, W) bool
    edges: np.ndarray  # (n, 4): a capsule, a row and a column for its rim, and a clarity
    pins: np.ndarray  # (n, 3): a keypoint, and its row and column


@compiled
def _note(gaps: np.ndarray, at: int, gap: tuple[float, ...]) -> int:
    """A gap is a capsule, a place along it, a direction, how far its rim there should move in that
    direction, how much its radius helps with that, and a weight. Returns the next free row."""
    for k in range(len(gap)):
        gaps[at, k] = gap[k]
    return at + 1


@compiled
def _pulls(
    nodes: np.ndarray, radii: np.ndarray, evidence: Evidence, tolerance: float, gaps: np.ndarray
) -> tuple[int, float]:
    """Note the gaps to the contour and to edges. Returns their number and the contour's cost."""
    outline, edges, points = evidence.outline, evidence.edges, len(evidence.outline.rows)
    # Looking from a little inside keeps one finger's side from matching its neighbour's.
    rows, cols = np.empty(points), np.empty(points)
    for i in range(points):
        rows[i] = outline.rows[i] - 0.5 * UNIT * outline.normals[i, 0]
        cols[i] = outline.cols[i] - 0.5 * UNIT * outline.normals[i, 1]
    nearest = nearest_capsules(nodes, radii, rows, cols)[1]
    wrist_row, wrist_col = nodes[WRIST_JOINT, 0], nodes[WRIST_JOINT, 1]
    ahead_row, ahead_col = nodes[9, 0] - wrist_row, nodes[9, 1] - wrist_col
    count, cost = 0, 0.0
    for i in range(points + len(edges)):
        edge = i - points
        if edge < 0:
            capsule, row, col = nearest[i], outline.rows[i], outline.cols[i]
        else:
            capsule, row, col = int(edges[edge, 0]), edges[edge, 1], edges[edge, 2]
        along, u, v = foot(nodes, capsule, row, col)
        length = np.sqrt(u * u + v * v) + 1e-9
        radius = radii[capsule, 0] + along * (radii[capsule, 1] - radii[capsule, 0])
        u, v, gap = u / length, v / length, length - radius
        if edge < 0:
            facing = u * outline.normals[i, 0] + v * outline.normals[i, 1]
            if facing < 0 and gap < 0.5 * UNIT:  # the capsule is on the wrong side of the contour
                u, v, gap = outline.normals[i, 0], outline.normals[i, 1], facing * length - radius
            weight, most = _CONTOUR * outline.lengths[i], _STRAY
            behind = (row - wrist_row) * ahead_row + (col - wrist_col) * ahead_col < 0
            if behind or (capsule < FIRST_OF_PALM and along > 0):
                most = _ARM + outline.thinness[i] * (_STRAY - _ARM)
            cost += weight * min(np.log(1 + (gap / tolerance) ** 2), most)
            if abs(gap) > 1.5 * tolerance * (1 + most * most):
                continue
        else:
            weight = _EDGE * edges[edge, 3]
        count = _note(gaps, count, (float(capsule), along, u, v, gap, 1.0, weight))
    return count, cost


@compiled
def _pushes(
    nodes: np.ndarray, radii: np.ndarray, evidence: Evidence, tolerance: float, gaps: np.ndarray
) -> tuple[int, float]:
    """The same for rims in the background. The arm may be in a sleeve, so it has none."""
    field, count, cost = evidence.trespass, 0, 0.0
    for capsule in range(FIRST_OF_PALM, CAPSULES):
        weight = _TRESPASS if capsule >= FIRST_OF_FINGERS else 0.6 * _TRESPASS
        for point in range(RIM_POINTS):
            along, row, col, u, v = rim_point(nodes, radii, capsule, point)
            row = min(row, field.shape[0] - 1.001) if row > 0 else 0.0
            col = min(col, field.shape[1] - 1.001) if col > 0 else 0.0
            r, c = int(row), int(col)
            cost += _UNSEEN * evidence.hidden[r, c]
            upper, lower = field[r, c + 1] - field[r, c], field[r + 1, c + 1] - field[r + 1, c]
            top = field[r, c] + (col - c) * upper
            down = field[r + 1, c] + (col - c) * lower - top
            right, gap = upper + (row - r) * (lower - upper), top + (row - r) * down
            if gap > 0:
                cost += weight * np.log(1 + (gap / tolerance) ** 2)
                swell = down * u + right * v
                count = _note(
                    gaps, count, (float(capsule), along, down, right, -gap, swell, weight)
                )
    return count, cost


@compiled
def _crowding(nodes: np.ndarray, scale: float) -> float:
    """The cost of neighbouring fingers that are in the same place."""
    cost = 0.0
    for joint in range(6, 17):
        square = 0.0
        for k in range(3):
            square += (nodes[joint, k] - nodes[joint + 4, k]) ** 2
        cost += _CROWDED * max(1.4 - np.sqrt(square) / scale, 0.0) ** 2
    return cost


@compiled
def _solve(matrix: np.ndarray, vector: np.ndarray) -> None:
    """Solve a positive definite system in place. LAPACK's wrapper takes seconds to compile."""
    for k in range(FREE):
        for i in range(k + 1, FREE):
            factor = matrix[k, i] / matrix[k, k]
            vector[i] -= factor * vector[k]
            for j in range(FREE):
                matrix[i, j] -= factor * matrix[k, j]
    for k in range(FREE - 1, -1, -1):
        for j in range(k + 1, FREE):
            vector[k] -= matrix[k, j] * vector[j]
        vector[k] /= matrix[k, k]


@compiled
def _prior(
    state: np.ndarray, usual: np.ndarray, precision: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    """Its cost, its pull on the state, and its stiffness."""
    cost, pull, stiffness = 0.0, np.zeros(FREE), precision.copy()
    for i in range(FREE):
        for j in range(FREE):
            pull[i] += precision[i, j] * (usual[j] - state[j])
        square = pull[i] * (usual[i] - state[i])
        if i in (PITCH, ROLL):
            tail = 1 + square / _DEGREES_OF_FREEDOM
            square = _DEGREES_OF_FREEDOM * np.log(tail)
            pull[i] /= tail
            stiffness[i, i] /= tail
        cost += square / 2
    return cost, pull, stiffness


@compiled
def refine(
    state: np.ndarray,
    usual: np.ndarray,
    precision: np.ndarray,
    limits: np.ndarray,
    evidence: Evidence,
    slack: np.ndarray,
) -> tuple[float, float]:
    """Improve ``state`` in place. Returns the costs of its misfit and of its prior.

    There is a step for each of ``slack``, which widens the tolerance, so that early steps see far.
    """
    pins, step = evidence.pins, 0
    gaps = np.empty((len(evidence.outline.rows) + len(evidence.edges) + RIM_POINTS * CAPSULES, 7))
    while True:
        nodes, radii, slopes = project(state)
        tolerance = _TOLERANCE * (slack[step] if step < len(slack) else 1.0)
        pulls, contour = _pulls(nodes, radii, evidence, tolerance, gaps)
        pushes, trespass = _pushes(nodes, radii, evidence, tolerance, gaps[pulls:])
        strain, pull, hessian = _prior(state, usual, precision)
        count, misfit = pulls + pushes, contour + trespass
        jacobian = np.empty((count + 2 * len(pins), FREE), np.float32)
        for n in range(2 * len(pins)):
            node, axis = int(pins[n // 2, 0]), n % 2
            gap = (pins[n // 2, 1 + axis] - nodes[node, axis]) / _PIN_TOLERANCE
            misfit += gap * gap / 2
            for j in range(FREE):
                jacobian[count + n, j] = slopes[node, axis, j] / _PIN_TOLERANCE
                pull[j] += gap * jacobian[count + n, j]
        if step == len(slack):
            return misfit, strain + _crowding(nodes, np.exp(state[LOG_SCALE]))

        for n in range(count):
            capsule, along = int(gaps[n, 0]), gaps[n, 1]
            start, end = ENDS[capsule, 0], ENDS[capsule, 1]
            root = np.sqrt(2 * gaps[n, 6] / (tolerance**2 + gaps[n, 4] ** 2))
            u, v, gap = root * gaps[n, 2], root * gaps[n, 3], root * gaps[n, 4]
            for j in range(FREE):
                at_start = u * slopes[start, 0, j] + v * slopes[start, 1, j]
                at_end = u * slopes[end, 0, j] + v * slopes[end, 1, j]
                jacobian[n, j] = at_start + along * (at_end - at_start)
            for tip in range(2):
                swell = root * gaps[n, 5] * radii[capsule, tip] * (along if tip else 1 - along)
                jacobian[n, LOG_SCALE] += swell
                jacobian[n, GIRTHS[capsule, tip]] += swell / (1 + state[GIRTHS[capsule, tip]])
            for j in range(FREE):
                pull[j] += gap * jacobian[n, j]
        products = np.dot(jacobian.T, jacobian)
        for i in range(FREE):
            hessian[i, i] += _DAMPING * (hessian[i, i] + 0.002 * products[i, i])
            for j in range(FREE):
                hessian[i, j] += products[i, j]
            if state[i] <= limits[0, i] if pull[i] < 0 else state[i] >= limits[1, i]:
                hessian[i, i] *= 1e6  # pressed against its limit
        _solve(hessian, pull)
        pull[LOG_SCALE] = min(max(pull[LOG_SCALE], -0.2), 0.2)
        for i in range(FREE):
            state[i] = min(max(state[i] + pull[i], limits[0, i]), limits[1, i])
        step += 1
