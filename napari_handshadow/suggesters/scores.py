"""What every suggester takes and gives."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from napari_handshadow.regions.graph import RegionGraph, region_graph
from napari_handshadow.regions.photo import Photo


@dataclass(frozen=True, eq=False)
class Scene:
    """A photo and what is being labelled in it. Its regions are found when first needed."""

    photo: Photo
    task: str
    bandwidth: float = 1.0

    @cached_property
    def graph(self) -> RegionGraph:
        return region_graph(self.photo.colour, self.bandwidth)


@dataclass(frozen=True, eq=False)
class Scores:
    """``logits[row, col, k]`` is the log-odds of ``classes[k]``, on a grid of any size."""

    classes: tuple[int, ...]
    logits: np.ndarray
