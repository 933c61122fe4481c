"""How much a full shadow takes from each channel, from the two sides of its outline."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from napari_handshadow.compiled import compiled
from napari_handshadow.matte.grid import Grid, blur, blur_within, channel_mean, nearest_in
from napari_handshadow.matte.outline import Outline

#: The black offset of a typical camera's tone curve, and those that a photo's texture may show.
USUAL_BLACK, BLACKS = 0.08, np.linspace(0.005, 0.2, 40)
#: Differences in log brightness and in log chroma that make another material.
BRIGHTER, HUE = 0.125, 0.02
#: A long outline is sampled, so that time grows with the cells alone.
MOST_STRETCHES = 400
#: Photos store about this root of the light.
GAMMA = 2.2


@dataclass(frozen=True)
class Shade:
    #: Added to every value before the logarithm. Tone curves squeeze the darks, so that a shadow
    #: is closer to one factor on ``value + black`` than on the value.
    black: float
    #: ``(h, w, 3)``: the log colours, and how far a full shadow lowers them.
    logs: np.ndarray
    depths: np.ndarray
    #: ``(h, w)``: the surface's mean value in full light, plus black, and its texture's contrast.
    level: np.ndarray
    roughness: np.ndarray

    @property
    def mean_depth(self) -> np.ndarray:
        """``(h, w)``, and safe to divide by."""
        return np.maximum(channel_mean(self.depths), 0.05)


@compiled
def tinted(cover: Any, depth: Any) -> Any:
    """How much of a full shadow's tint shows at this share of its depth. Arrays or numbers.

    Sun and sky add up as light, not as logarithms, so the sky's blue shows late in the penumbra.
    Tinting in step with the depth would leave an orange rim.
    """
    steepness = GAMMA * np.minimum(np.maximum(depth, 1e-3), 0.8)
    return (np.exp(steepness * cover) - 1) / (np.exp(steepness) - 1)


def measure(grid: Grid, outline: Outline, cells: np.ndarray) -> Shade:
    """Depths are worked out for ``cells``, and the others take the nearest one's."""
    black, roughness = _texture(grid, outline)
    logs = np.log(grid.colours + black)
    lit_size, lit = outline.side_means(outline.lit_side, grid.colours)
    dark_size, dark = outline.side_means(outline.dark_side, grid.colours)
    dark = np.log(dark + black).astype(np.float32)
    ratios = np.log(lit + black).astype(np.float32) - dark
    size = np.minimum(lit_size, dark_size)
    trust = size / (size + 4) * np.clip(ratios.min(axis=1) / 0.05, 0.02, 1)
    if trust.any():
        usual = np.quantile(ratios, 0.5, axis=0, weights=trust, method="inverted_cdf")
    else:
        usual = _overall_ratio(grid, logs)
    stretches = _Stretches(outline, grid.unit, dark, ratios, usual)
    # A cell's own colour tells its material only in the umbra.
    umbra = (outline.within > 0) & grid.surface | outline.dark_side
    material = blur_within(logs, umbra, 1.5 * grid.unit, blur(dark[outline.stretch], 2))
    places = np.argwhere(cells), material[cells], outline.owners[outline.stretch[cells]]
    depths = np.zeros_like(logs)
    depths[cells] = np.maximum(stretches.blend(stretches.believed(trust), 25, 3e-4, places), 0)
    depths = depths[nearest_in(cells)]
    level = blur(channel_mean(np.exp(material + depths)), max(8 * grid.unit, 1))
    return Shade(black, logs, depths, level, roughness)


def _overall_ratio(grid: Grid, logs: np.ndarray) -> np.ndarray:
    """For shadows that meet no lit surface, say because a hand lies between."""
    lit, dark = (logs[grid.surface & side] for side in (~grid.shadow, grid.shadow))
    if not (len(lit) and len(dark)):
        return np.zeros(3, np.float32)
    return np.median(lit, axis=0) - np.median(dark, axis=0)


def _texture(grid: Grid, outline: Outline) -> tuple[float, np.ndarray]:
    """The black offset that gives the texture equal contrast on both sides, and that contrast."""
    grey, clear = channel_mean(grid.colours), outline.within > 1
    sides = []
    for side in (outline.lit_side, outline.dark_side):
        detail = np.abs(grey - blur_within(grey, side, 1, grey, 1e-6))
        sizes, means = outline.side_means(side, np.dstack([grey, detail, clear]))
        sides.append((sizes, *means.T))
    (lit_size, lit, lit_detail, _), (dark_size, dark, dark_detail, clear_share) = sides
    contrasts = lit_detail / (lit + 0.05), dark_detail / (dark + 0.05)
    evidence = np.minimum(lit_size, dark_size * clear_share) * np.minimum(*contrasts) * (lit > dark)
    brighter = (lit + BLACKS[:, None]) / (dark + BLACKS[:, None])
    misfits = np.abs(np.log((lit_detail + 1e-4) / (dark_detail + 1e-4) / brighter)) @ evidence
    black = BLACKS[np.argmin(misfits + 3 * np.abs(BLACKS - USUAL_BLACK))]
    # A shadow crushed to black has no texture to go by, and its noise must not be multiplied.
    black = max(black, 1.5 * USUAL_BLACK - np.median(dark))
    roughness = np.minimum(contrasts[0], 2 * contrasts[1]).astype(np.float32)
    return float(black), blur(roughness[outline.stretch], 3)


@dataclass(frozen=True)
class _Stretches:
    """Each stretch's log colour in shadow, and its log ratio of lit to shadowed."""

    outline: Outline
    unit: float
    colours: np.ndarray
    ratios: np.ndarray
    usual: np.ndarray

    def believed(self, trust: np.ndarray) -> np.ndarray:
        """Weights that drop the stretches where the outline is also the edge of a material.

        Those disagree with the rest of their shadow, or else with its like-coloured stretches.
        """
        weights = trust
        for _ in range(4):
            expected = self.blend(weights, 300, 0.5, by_colour=False)
            depth = np.maximum(expected.mean(axis=1), 0.1)
            share = self.ratios.mean(axis=1) / depth
            tint = np.linalg.norm(self.ratios - share[:, None] * expected, axis=1)
            deeper = np.where(share > 1, (share - 1) / 0.3, (1 - share) / 0.5)
            weights = trust / (1 + (tint / (0.15 * np.maximum(depth, 0.3))) ** 2 + deeper**2) ** 2
        trust = weights
        for _ in range(3):
            expected = self.blend(weights, 60, 0.05)
            miss = (self.ratios - expected) / np.maximum(expected.mean(axis=1), 0.2)[:, None]
            weights = trust / (1 + (split(miss, 0.1, 0.12) ** 2).sum(axis=1)) ** 2
        return weights

    def blend(
        self,
        weights: np.ndarray,
        radius: float,
        usual_weight: float,
        places: tuple[np.ndarray, np.ndarray, np.ndarray] | None = None,
        by_colour: bool = True,
    ) -> np.ndarray:
        """The ratio at ``places`` (points, colours, shadows), or at each stretch from the rest."""

        def features(points: np.ndarray, colours: np.ndarray) -> np.ndarray:
            both = np.c_[points / (radius * self.unit), by_colour * split(colours, BRIGHTER, HUE)]
            return np.ascontiguousarray(both, np.float32)

        outline = self.outline
        points, colours, owners = places or (outline.centres, self.colours, outline.owners)
        return kernel_mean(
            features(points, colours),
            owners,
            outline.starts(outline.owners),
            features(outline.centres, self.colours),
            self.ratios,
            weights.astype(np.float32),
            self.usual,
            np.float32(usual_weight),
            places is None,
        )


def split(logs: np.ndarray, brightness: float, chroma: float) -> np.ndarray:
    mean = logs.mean(axis=1, keepdims=True)
    return np.c_[mean / brightness, (logs - mean) / chroma]


@compiled
def kernel_mean(
    places: np.ndarray,
    owners: np.ndarray,
    starts: np.ndarray,
    samples: np.ndarray,
    values: np.ndarray,
    weights: np.ndarray,
    usual: np.ndarray,
    usual_weight: np.float32,
    leave_own_out: bool,
) -> np.ndarray:
    """Over each place's own shadow, with long-tailed kernels in position and in colour."""
    result = np.empty((len(places), 3), np.float32)
    for place in range(len(places)):
        begin, end = starts[owners[place]], starts[owners[place] + 1]
        total = usual_weight
        red, green, blue = usual[0] * total, usual[1] * total, usual[2] * total
        for sample in range(begin, end, (end - begin) // MOST_STRETCHES + 1):
            if leave_own_out and sample == place:
                continue
            far = unlike = np.float32(1)
            for axis in range(2):
                far += (samples[sample, axis] - places[place, axis]) ** 2
            for axis in range(2, 6):
                unlike += (samples[sample, axis] - places[place, axis]) ** 2
            weight = weights[sample] / (far * unlike * unlike)
            total += weight
            red += weight * values[sample, 0]
            green += weight * values[sample, 1]
            blue += weight * values[sample, 2]
        result[place, 0], result[place, 1], result[place, 2] = red, green, blue
        result[place] /= total
    return result
