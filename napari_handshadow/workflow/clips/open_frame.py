"""A clip's frame on its way to the screen. It shows its suggestion without waiting for regions."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from ...media import Photo
from ...project import Annotation, Item, Origin, Project
from .. import labelling
from ..editing.display import View
from ..editing.jobs import Lanes, Latest
from ..editing.open_image import OpenImage
from ..labelling import Prepared, Recipe
from ..learning.lessons import Learned
from ..warm_up import warm_up
from .clip import Clip
from .model import ClipModel


class OpenFrame(OpenImage):
    def __init__(
        self,
        item: Item,
        path: Path,
        project: Project,
        lanes: Lanes,
        clip: Clip,
        model: Callable[[], ClipModel | None],
    ) -> None:
        """``model`` gives the clip's, or None while it has none yet."""
        super().__init__(item, path, project, lanes, None)
        self.clip, self.number = clip, clip.number_of(item)
        #: Whether the user has stayed on it, and so may be about to paint.
        self.is_rested_on = False
        #: What the clip's model says of it. That is what shows, unless something is stored.
        self.suggestion: Annotation | None = None
        self._model = model
        self._suggestion: Latest[Annotation] = Latest(lanes.suggesting)

    def improve(self, learned: Learned | None) -> bool:
        return False

    def _read(self) -> Photo:
        return self.clip.frames.photo(self.number)

    def _advance_start(self, photo: Photo, view: View) -> bool:
        settings, classes = self._project.settings, self._project.labelled
        stored = self.head.annotation if self.head else Annotation()
        if stored.start and stored.start.shape != photo.pixels.shape[:2]:
            stored = Annotation()
        annotation = labelling.frame_in_effect(stored, settings, classes, photo.digest)
        is_blank = annotation.origin == Origin.BLANK
        has_stripes = view.unsure or any(flag.area for flag in self.flags)
        needs_regions = bool(annotation.has_marks or self.to_snap or view.regions or has_stripes)
        wants_regions = needs_regions or (self.is_rested_on and self.mask is not None)
        if annotation.start is None and not is_blank:
            self._advance_suggestion(classes)
        elif wants_regions:
            with suppress(Exception):  # only Clear and the stripes need it
                self._advance_suggestion(classes)
        if annotation.start is None and is_blank:
            annotation = labelling.blank(annotation, photo)
        elif annotation.start is None and (found := self.suggestion):
            annotation = labelling.started_as(annotation, found)
        self.annotation, self.prepared = annotation, None
        if wants_regions:
            recipe = replace(self._recipe(None), choice=settings.clip_choice)
            self.prepared = self._prepared.get(recipe.key, partial(_prepare, photo.pixels, recipe))
        if self.prepared and (found := self.suggestion) and found.start:
            self.prepared.starts[Origin.SUGGESTION] = found.start, found.confidence
        return bool(self.prepared) or not needs_regions

    def _advance_suggestion(self, classes: tuple[int, ...]) -> None:
        found = self.suggestion
        if found and (found.classes, found.choice) != (classes, self._project.settings.clip_choice):
            self.suggestion = None
        if (model := self._model()) is not None:
            found = self._suggestion.get(model, partial(model.at, self.number))
            self.suggestion = found or self.suggestion


def _prepare(image: np.ndarray, recipe: Recipe) -> Prepared:
    warm_up().wait()
    prepared = labelling.prepare(image, recipe, suggests=False)
    prepared.segmenter.region_outlines()  # the slow part of a first stroke
    return prepared
