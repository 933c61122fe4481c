"""Solids as a signed distance field, and rays through it.

A solid is an (n, 9) array of parts: two ends, their radii, and how broadly the part blends with
those before it.
"""

import numpy as np

from ..compiled import compiled

_REACH = 1.5  # a part further away than this does not move the surface
_FAR = 1e3


def part(
    start: np.ndarray, end: np.ndarray, start_radius: float, end_radius: float, blend: float
) -> np.ndarray:
    return np.array([*start, *end, start_radius, end_radius, blend])


def seen_along(parts: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """The solid flattened onto the plane of two ``axes``, (2, 3): its silhouette's field."""
    flat = parts.copy()
    flat[:, 0:2], flat[:, 3:5] = parts[:, 0:3] @ axes.T, parts[:, 3:6] @ axes.T
    flat[:, [2, 5]] = 0
    return flat


@compiled
def _to_part(parts: np.ndarray, i: int, x: float, y: float, z: float) -> float:
    x, y, z = x - parts[i, 0], y - parts[i, 1], z - parts[i, 2]
    dx, dy, dz = parts[i, 3] - parts[i, 0], parts[i, 4] - parts[i, 1], parts[i, 5] - parts[i, 2]
    along = min(max((x * dx + y * dy + z * dz) / (dx * dx + dy * dy + dz * dz + 1e-9), 0.0), 1.0)
    x, y, z = x - along * dx, y - along * dy, z - along * dz
    return np.sqrt(x * x + y * y + z * z) - parts[i, 6] - along * (parts[i, 7] - parts[i, 6])


@compiled
def _to_solid(parts: np.ndarray, chosen: np.ndarray, x: float, y: float, z: float) -> float:
    nearest = _FAR
    for i in chosen:
        distance = _to_part(parts, i, x, y, z)
        overlap = parts[i, 8] - abs(distance - nearest)
        nearest = min(nearest, distance)
        if overlap > 0:
            nearest -= overlap * overlap / (4 * parts[i, 8])
    return nearest


@compiled
def trace_down(
    parts: np.ndarray, flat: np.ndarray, xs: np.ndarray, ys: np.ndarray, pixel: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For a grid of rays along -z: how much of each pixel is covered, the height, the normal."""
    coverage, heights = np.zeros((len(ys), len(xs))), np.zeros((len(ys), len(xs)))
    normals = np.zeros((len(ys), len(xs), 3))
    near = np.empty(len(parts), np.int64)
    tops = np.maximum(parts[:, 2] + parts[:, 6], parts[:, 5] + parts[:, 7]) + 0.5
    bottom = min(parts[:, 2].min(), parts[:, 5].min()) - 0.5
    for row, y in enumerate(ys):
        for col, x in enumerate(xs):
            count, z, gap = 0, bottom, _FAR
            for i in range(len(parts)):
                distance = _to_part(flat, i, x, y, 0.0)
                gap = min(gap, distance)
                if distance < _REACH:
                    near[count], z = i, max(z, tops[i])
                    count += 1
            if gap > 0.5 + pixel:
                continue
            chosen, closest, height = near[:count], _FAR, z
            while z > bottom and closest > 0.004:
                distance = _to_solid(parts, chosen, x, y, z)
                if distance < closest:
                    closest, height = distance, z
                z -= max(distance, 0.02)
            if closest >= pixel:
                continue
            # A ray that only just misses is shaded where it came closest, which smooths edges.
            coverage[row, col], heights[row, col] = min(1.0, 1 - (closest - 0.004) / pixel), height
            nx = _to_solid(parts, chosen, x + 0.01, y, height) - closest
            ny = _to_solid(parts, chosen, x, y + 0.01, height) - closest
            nz = _to_solid(parts, chosen, x, y, height + 0.01) - closest
            length = np.sqrt(nx * nx + ny * ny + nz * nz) + 1e-12
            normals[row, col] = nx / length, ny / length, nz / length
    return coverage, heights, normals


@compiled
def clearance(
    parts: np.ndarray, points: np.ndarray, directions: np.ndarray, steps: np.ndarray
) -> np.ndarray:
    """Per ray, the sine of the widest cone that stays clear of the solid at each of ``steps``."""
    sines, everything = np.ones(len(points)), np.arange(len(parts))
    for n in range(len(points)):
        (x, y, z), (dx, dy, dz) = points[n], directions[n]
        clear_until = 0.0
        for step in steps:
            if step >= clear_until:
                distance = _to_solid(parts, everything, x + step * dx, y + step * dy, z + step * dz)
                sines[n] = min(sines[n], distance / step)
                clear_until = step + distance / 2
    return sines


@compiled
def blocked_share(
    flats: np.ndarray,
    axes: np.ndarray,
    sway: np.ndarray,
    xs: np.ndarray,
    ys: np.ndarray,
    edge: float,
) -> np.ndarray:
    """The share of several views in which the solid hides each point of the plane z = 0.

    ``flats[v]`` is the solid seen along view v's ``axes``. No part moves further than its
    ``sway`` from where view 0 has it. Silhouettes fade over the distance ``edge``.
    """
    blocked, near = np.zeros((len(ys), len(xs))), np.empty(flats.shape[1], np.int64)
    middle = flats[0]
    for row, y in enumerate(ys):
        for col, x in enumerate(xs):
            u, v = axes[0, 0, 0] * x + axes[0, 0, 1] * y, axes[0, 1, 0] * x + axes[0, 1, 1] * y
            count, least, most = 0, _FAR, _FAR
            for i in range(len(near)):
                distance = _to_part(middle, i, u, v, 0.0)
                least, most = min(least, distance - sway[i]), min(most, distance + sway[i])
                if distance - sway[i] < middle[i, 8] + edge + 0.2:
                    near[count] = i
                    count += 1
            if most < -edge:
                blocked[row, col] = 1.0
            elif least < 0.4 + edge:
                chosen, total = near[:count], 0.0
                for view in range(len(flats)):
                    u = axes[view, 0, 0] * x + axes[view, 0, 1] * y
                    v = axes[view, 1, 0] * x + axes[view, 1, 1] * y
                    distance = _to_solid(flats[view], chosen, u, v, 0.0)
                    total += min(max(0.5 - distance / edge, 0.0), 1.0)
                blocked[row, col] = total / len(flats)
    return blocked
