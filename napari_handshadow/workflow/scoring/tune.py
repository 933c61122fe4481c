"""Searching a method's settings on the approved images."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import numpy as np

from ...labels import HAND
from ...project import ProjectError, Settings
from ..batches.batch import Batch, Job, Progress, images, no_progress
from ..batches.workers import ALL_CORES, Workers
from ..dataset import Dataset
from ..labelling import Recipe
from ..wording import with_reasons
from .candidates import ByMethod, photo_methods
from .truth import Target, Truth, approved_items, folds_of, targets_of

Values = dict[str, float]

SKELETON_GRID = {
    "brightness_bandwidth": (0.00125, 0.0025, 0.005, 0.01, 0.02, 0.04),
    "contour_ratio": (0.05, 0.1, 0.15, 0.25, 0.4, 0.7),
}
REGIONS_GRID = {"bandwidth": (0.25, 0.5, 2**-0.5, 1.0, 2**0.5, 2.0, 4.0)}
#: Of more approved images, an even sample is taken.
MOST_IMAGES = 100


@dataclass(frozen=True)
class Tuning:
    method: str
    images: int
    present: Values
    best: Values
    #: Mean IoU with the present values, and with those chosen without the image being scored.
    present_iou: float
    searched_iou: float
    failures: dict[str, str]

    @property
    def chosen(self) -> Values:
        """A search that does not hold up on images held aside has only fitted their noise."""
        return self.best if self.searched_iou > self.present_iou else self.present

    def __str__(self) -> str:
        verb = "Kept" if self.chosen == self.present else "Stored"
        return (
            f"Tuned {self.method} on {images(self.images)}. Mean IoU:\n"
            f"  {self.present_iou:.3f} with {_described(self.present)}\n"
            f"  {self.searched_iou:.3f} with the search's choice, on images held aside\n"
            f"{verb} {_described(self.chosen)}."
        )


def tune(
    dataset: Dataset, method: str, progress: Progress = no_progress, workers: Workers = ALL_CORES
) -> Tuning:
    """Search, and store the result in the project."""
    project = dataset.project
    if method.startswith("otsu"):
        raise ProjectError(f"{method} has no settings to tune.")
    if not dataset.photos or method not in photo_methods(project):
        raise ProjectError("A clip's methods have no settings to tune: they learn from keyframes.")
    approved = approved_items(replace(dataset, items=dataset.photos))
    count = min(len(approved), MOST_IMAGES)
    items = [approved[place * len(approved) // count][0] for place in range(count)]
    grid = SKELETON_GRID if method == "skeleton" else REGIONS_GRID
    present = _present(project.settings, list(grid))
    others = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    # The present values come first, and so win a tie.
    candidates = [present, *(values for values in others if values != present)]
    settings = [replace(project.settings, method=method, **values) for values in candidates]
    recipes = [Recipe(project.labelled, each.bandwidth, each.choice) for each in settings]
    targets = targets_of(project)
    # The task's own class: the others would not move, or are not what the method is for.
    target = next((each for each in targets if each.ids == (HAND,)), targets[0])

    batch = Batch(project, progress, workers=workers)
    work = partial(overlaps_of, recipes=recipes, target=target)
    results = [(job, row) for job, row in batch.run(work, batch.jobs(items), len(items)) if row]
    folds = np.array(folds_of([job.annotation.digest or "" for job, _ in results]))
    if len(set(folds)) < 2:
        refusal = "Tuning needs at least two approved photos."
        raise ProjectError(with_reasons(refusal, batch.failures))
    overlaps = np.array([row for _, row in results])
    tuning = Tuning(
        method,
        len(results),
        present,
        best=candidates[overlaps.mean(axis=0).argmax()],
        present_iou=float(overlaps[:, 0].mean()),
        searched_iou=cross_validated(overlaps, folds),
        failures=batch.failures,
    )
    project.configure(**tuning.chosen)
    return tuning


def cross_validated(overlaps: np.ndarray, folds: np.ndarray) -> float:
    """The mean of (images, candidates), each image by the candidate best on the other folds."""
    choices = [overlaps[folds != fold].mean(axis=0).argmax() for fold in folds]
    return float(overlaps[np.arange(len(folds)), choices].mean())


def overlaps_of(job: Job, recipes: list[Recipe], target: Target) -> list[float]:
    """Each recipe's IoU; none if the labels do not vouch for ``target``."""
    truth = Truth.of(job.annotation, recipes[0].classes)
    if target.ids[0] not in truth.vouched:
        return []
    image = job.photo().pixels
    return [truth.scores(ByMethod(each)(job, image), [target])[target].iou for each in recipes]


def _present(settings: Settings, names: list[str]) -> Values:
    from ...suggesters.scores import Scene

    return {name: getattr(settings, name) or getattr(Scene, name) for name in names}


def _described(values: Values) -> str:
    return " and ".join(f"{name.replace('_', ' ')} {value:.3g}" for name, value in values.items())
