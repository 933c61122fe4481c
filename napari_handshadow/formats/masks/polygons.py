"""Between masks and outlines."""

from collections.abc import Iterator

import cv2
import numpy as np


def rings(mask: np.ndarray) -> Iterator[np.ndarray]:
    """One (n, 2) ring of x, y pixels for each connected area, which OpenCV fills to it exactly.

    A hole is joined to the ring by a slit of no width.
    """
    contours, tree = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE)
    holes: dict[int, list[np.ndarray]] = {}
    for index, contour in enumerate(contours):
        holes.setdefault(int(tree[0, index, 3]), []).append(contour[:, 0])
    for index, contour in enumerate(contours):
        if tree[0, index, 3] < 0:
            yield _corners(_joined(contour[:, 0], holes.get(index, []), mask))


def _joined(outer: np.ndarray, holes: list[np.ndarray], mask: np.ndarray) -> np.ndarray:
    """Each slit runs straight up from its hole's top, so it never leaves the area."""
    if not holes:
        return outer
    tops_first = (np.roll(hole, -hole[:, 1].argmin(), axis=0) for hole in holes)
    loops = [outer, *sorted(tops_first, key=lambda hole: hole[0, 1])]
    paths = [[(x, y) for x, y in loop.tolist()] for loop in loops]
    slits: dict[tuple[int, int], list[int]] = {}
    for index, path in enumerate(paths[1:], 1):
        x, y = path[0]
        gaps = np.flatnonzero(mask[:y, x] == 0)
        slits.setdefault((x, int(gaps[-1]) + 1 if len(gaps) else 0), []).append(index)
    ring, waiting = [], paths[0][::-1]
    while waiting:
        ring.append(point := waiting.pop())
        for index in slits.pop(point, ()):
            waiting += [point, paths[index][0], *paths[index][::-1]]
    return np.array(ring)


def _corners(ring: np.ndarray) -> np.ndarray:
    steps = np.sign(np.roll(ring, -1, axis=0) - ring)
    corners = ring[(steps != np.roll(steps, 1, axis=0)).any(axis=1)]
    # A dot or a straight line still needs three points.
    return corners if len(corners) > 2 else (corners if len(corners) else ring)[[0, -1, -1]]


def inside(corners: np.ndarray, shape: tuple[int, int]) -> tuple[np.ndarray, int, int]:
    """The pixels whose centres lie in a polygon of x, y corners: a crop, its top and its left."""
    x, y = corners.T
    rows = np.ceil(y - 0.5).clip(0, shape[0]).astype(int)
    left, right = np.ceil([x.min() - 0.5, x.max() - 0.5]).clip(0, shape[1]).astype(int)
    top, after = rows.min(), np.roll(np.arange(len(x)), -1)
    counts = np.abs(rows[after] - rows)
    edge = np.repeat(np.arange(len(x)), counts)
    row = np.arange(len(edge)) + (np.minimum(rows, rows[after]) - counts.cumsum() + counts)[edge]
    slope = (x[after] - x)[edge] / (y[after] - y)[edge]
    column = np.ceil(x[edge] + (row + 0.5 - y[edge]) * slope - 0.5).clip(left, right).astype(int)
    crossings = np.zeros((rows.max() - top, right - left + 1), np.uint8)
    np.bitwise_xor.at(crossings, (row - top, column - left), 1)
    return np.bitwise_xor.accumulate(crossings, axis=1)[:, :-1].view(bool), int(top), int(left)


def checked_runs(counts: object, size: int) -> np.ndarray:
    """Runs that alternate, starting outside."""
    runs = np.asarray(counts, np.int64)
    if runs.ndim != 1 or runs.min() < 0 or runs.max() > size or runs.sum() != size:
        raise ValueError(f"its runs cover {runs.sum()} pixels of {size}")
    return runs


def trimmed(runs: np.ndarray, length: int) -> tuple[np.ndarray, int]:
    """Without the empty lines of that length at either end. Also how many came first."""
    runs = runs.copy()
    skipped, runs[0] = divmod(runs[0], length)
    if len(runs) % 2:
        runs[-1] %= length
    return runs, int(skipped)


def from_runs(runs: np.ndarray, length: int) -> np.ndarray:
    return np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(-1, length)
