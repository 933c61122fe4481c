"""What can be scored: one of our methods, or a folder of someone else's masks."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np

from ...formats import Legend, find_files, match_names, read_labels
from ...formats.masks.mask_file import read_mask
from ...formats.masks.survey import Glance, Survey
from ...labels import IGNORE, LIT
from ...media import UnreadableImage
from ...project import Project, ProjectError
from ...project.location import full_path
from ..batches.batch import Job
from ..clips.model import Models
from ..dataset import Dataset
from ..labelling import Recipe, starting_labels, task_of
from ..wording import with_reasons

_MASKS_LOOKED_AT = 200


def photo_methods(project: Project) -> list[str]:
    from ...suggesters.methods import methods_for

    return list(methods_for(task_of(project.labelled)))


@dataclass(frozen=True)
class ByMethod:
    recipe: Recipe
    #: For frames.
    models: Models | None = None

    def __call__(self, job: Job, image: np.ndarray) -> np.ndarray:
        from ...segment import suggest

        if job.item.clip and self.models:
            return starting_labels(self.models.suggestion(job.item), self.recipe.classes)
        return suggest(image, **self.recipe.arguments())


@dataclass(frozen=True)
class ByMasks:
    folder: Path
    #: Each image's mask, and why each of the other masks has no image.
    pairs: Mapping[str, str]
    left_out: Mapping[str, str]
    legend: Legend
    resize: bool = False

    @classmethod
    def of(cls, dataset: Dataset, folder: Path, legend: Legend, resize: bool = False) -> "ByMasks":
        folder = full_path(folder)
        if not folder.is_dir():
            raise ProjectError(f"{folder} is not a folder of masks.")
        matches = match_names([item.name for item in dataset.items], find_files(folder))
        if not matches.pairs:
            refusal = f"No mask in {folder} belongs to an image."
            raise ProjectError(with_reasons(refusal, matches.left_out))
        ids = {known.id for known in dataset.project.classes}
        paths = [folder / name for name in islice(matches.pairs.values(), _MASKS_LOOKED_AT)]
        is_plain = legend == Legend(legend.foreground)
        # Decided for the whole folder: alone, class ids that are all lit look like a full 0/1 mask.
        if is_plain and any(_holds_ids(path, ids) for path in paths):
            legend = replace(legend, classes={id: id for id in (IGNORE, *ids)})
        if legend.threshold is not None and _surveyed(paths).is_zero_or_one:
            legend = replace(legend, threshold=None)
        return cls(folder, matches.pairs, matches.left_out, legend, resize)

    def __call__(self, job: Job, image: np.ndarray) -> np.ndarray:
        if (name := self.pairs.get(job.item.name)) is None:
            rivals = [why for why in self.left_out.values() if job.item.name in why]
            raise ProjectError(rivals[0] if rivals else "It has no mask.")
        height, width = image.shape[:2]
        try:
            shape = (height, width) if self.resize else None
            labels = read_labels(self.folder / name, self.legend, shape)
        except UnreadableImage as error:
            raise UnreadableImage(f"Its mask {name}: {error}") from error
        if labels.shape != (height, width):
            raise ProjectError(
                f"Its mask is {labels.shape[1]} × {labels.shape[0]}, not {width} × {height}."
                " --resize stretches masks to their photos."
            )
        return labels


def _surveyed(paths: list[Path]) -> Survey:
    survey = Survey()
    for path in paths:
        with suppress(UnreadableImage):  # scoring it will say why
            survey.add(Glance.at(read_mask(path)), path.name)
    return survey


def _holds_ids(path: Path, ids: set[int]) -> bool:
    with suppress(UnreadableImage):  # scoring it will say why
        values = set(read_mask(path).values)
        return values <= ids and bool(values - {LIT})
    return False
