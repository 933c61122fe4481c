"""What every suggester takes and gives."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from napari_handshadow.labels import LIT, SHADOW, TASK_CLASSES
from napari_handshadow.regions.graph import RegionGraph, region_graph
from napari_handshadow.regions.photo import Photo

#: The grey-hand paper's own values.
BRIGHTNESS_BANDWIDTH, CONTOUR_RATIO = 0.005, 0.15


def check_task(task: str) -> None:
    if task not in TASK_CLASSES:
        raise ValueError(f"task must be one of {', '.join(TASK_CLASSES)}, not {task!r}")


@dataclass(frozen=True, eq=False)
class Scene:
    """A photo, what is being labelled in it, and the methods' settings."""

    photo: Photo
    task: str
    bandwidth: float = 1.0
    brightness_bandwidth: float = BRIGHTNESS_BANDWIDTH
    contour_ratio: float = CONTOUR_RATIO

    def __post_init__(self) -> None:
        check_task(self.task)
        for name, most in (("bandwidth", 100), ("brightness_bandwidth", 1), ("contour_ratio", 1)):
            if not 0 < (value := getattr(self, name)) <= most:
                raise ValueError(f"{name} must be above 0 and at most {most}, not {value}")

    @cached_property
    def graph(self) -> RegionGraph:
        return region_graph(self.photo.colour, float(self.bandwidth))


@dataclass(frozen=True, eq=False)
class Scores:
    """``logits[row, col, k]`` is the log-odds of ``classes[k]``, on a grid of any size."""

    classes: tuple[int, ...]
    logits: np.ndarray
    #: By class, the working pixels by which its outline lies outside the photo's edge.
    margins: dict[int, int] = field(default_factory=dict)

    @classmethod
    def from_odds(cls, odds: dict[int, np.ndarray]) -> "Scores":
        """From the log-odds of shadow against lit surface, and of each thing against the rest."""
        shadow, things = odds[SHADOW], {kind: odds[kind] for kind in odds if kind != SHADOW}
        lit = -np.log1p(np.exp(np.minimum(shadow, 50)))
        return cls((LIT, SHADOW, *things), np.dstack([lit, lit + shadow, *things.values()]))
