"""One image on its way from the file to the mask on screen."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ...media import Photo, UnreadableImage, read_photo
from ...project import Annotation, Concern, Finding, Item, Origin, Project, Revision, Status
from .. import labelling
from ..labelling import Prepared, Recipe
from ..learning.lessons import Learned
from ..review.marking import stripes
from ..warm_up import warm_up
from .display import View, for_screen, outlines, visible_lines
from .jobs import Lanes, Latest, cancel_all
from .live_removal import LiveRemoval

if TYPE_CHECKING:
    from ...segment import Segmenter
    from ..poses.fitting import Fitter


@dataclass(frozen=True, eq=False)
class Mask:
    labels: np.ndarray
    outlines: np.ndarray


class OpenImage:
    """`advance` starts whatever work is due and collects what has finished. It never waits."""

    def __init__(
        self, item: Item, path: Path, project: Project, lanes: Lanes, learned: Learned | None
    ) -> None:
        self.item = item
        self.head: Revision | None = None
        #: What the user's next edit changes. Its ``start`` is None until that is known.
        self.annotation = Annotation()
        self.photo: Photo | None = None
        self.picture: np.ndarray | None = None
        self.prepared: Prepared | None = None
        #: The newest finished mask, and whether it is that of `annotation`.
        self.mask: Mask | None = None
        self.mask_is_current = False
        self.regions: np.ndarray | None = None
        #: Its open conflicts and dispute, and where it needs a second look.
        self.flags: list[Finding] = []
        self.stripes: np.ndarray | None = None
        #: The annotation whose mask the user wants snapped, and the result once it is there.
        self.to_snap: Annotation | None = None
        self.snapped: np.ndarray | None = None
        self.removal = LiveRemoval(lanes.removing)
        #: The hands in the newest mask that has been searched for them, and that search.
        self.fitter: Fitter | None = None
        self.fitting: Latest[Fitter] = Latest(lanes.posing)
        #: Why the image cannot be shown or labelled.
        self.problem: str | None = None
        #: Why its stored labels cannot be read. It then takes no edit, which would bury them.
        self.damage: str | None = None
        self.busy = True

        self._path = path
        self._project = project
        self._learned = learned
        self._photo: Latest[Photo] = Latest(lanes.decoding)
        self._picture: Latest[np.ndarray] = Latest(lanes.decoding)
        self._prepared: Latest[Prepared] = Latest(lanes.preparing)
        self._improved: Latest[Prepared] = Latest(lanes.preparing)
        self._corrector: Latest[Segmenter] = Latest(lanes.solving)
        self._mask: Latest[Mask] = Latest(lanes.solving)
        self._snapped: Latest[np.ndarray] = Latest(lanes.solving)
        self._regions: Latest[np.ndarray] = Latest(lanes.solving)
        self._stripes: Latest[np.ndarray] = Latest(lanes.solving)

    @property
    def is_editable(self) -> bool:
        return self.photo is not None and self.annotation.start is not None and not self.damage

    @property
    def file_has_changed(self) -> bool:
        """Whether the stored labels were made on another file of this name."""
        made_on = self.head and not self.head.is_automatic and self.head.annotation.digest
        return bool(made_on and self.photo and made_on != self.photo.digest)

    @property
    def is_skip_in_conflict(self) -> bool:
        """Whether the user skipped it, and a colleague did not."""
        has_conflict = any(flag.concern == Concern.CONFLICT for flag in self.flags)
        return has_conflict and self.annotation.status == Status.SKIPPED

    def advance(self, view: View) -> None:
        self.problem = self.damage
        self.mask_is_current = self.removal.is_current = False
        if self.damage:
            self.busy = False
            return
        try:
            self.busy = not self._advance(view)
        except Exception as error:  # whatever stops one image must not stop the others
            self.busy = False
            known = isinstance(error, UnreadableImage)
            self.problem = str(error) if known else f"It cannot be labelled: {error}"

    def improve(self, learned: Learned | None) -> bool:
        """Take on a newer model, only while off screen. True once its suggestion is ready.

        The old suggestion serves until then, so that the user never waits for the new.
        """
        recipe = self._recipe(learned)
        if learned is self._learned or not (self.photo and self.prepared):
            return False
        if recipe.key != self.prepared.recipe.key:
            job = self._improved.request(recipe.key, partial(_prepare, self.photo.pixels, recipe))
            if not job.done() or job.exception():
                return False
            self._prepared, self._improved = self._improved, self._prepared
        self._improved.cancel()
        self._learned = learned
        return True

    def close(self) -> None:
        self.removal.close()
        cancel_all(self)

    def _advance(self, view: View) -> bool:
        self.photo = photo = self._photo.get(self._path, self._read)
        if photo is None:
            return False
        picture = self._picture.get(view.look, partial(for_screen, photo.pixels, view.look))
        if picture is not None:
            self.picture = picture
        is_prepared = self._advance_start(photo, view)
        annotation, prepared = self.annotation, self.prepared
        if annotation.start:
            self._advance_mask(self._project.labelled)
        self.regions = None
        if prepared and view.regions:
            self.regions = self._regions.get(
                prepared, lambda: visible_lines(prepared.segmenter.region_outlines())
            )
        has_regions = self.regions is not None or not view.regions
        has_regions &= self._advance_stripes(view)
        has_removal = not view.removal
        if view.removal and self.mask and self.mask_is_current and picture is not None:
            has_removal = self.removal.advance(photo, picture, self.mask, annotation, view)
        is_drawn = picture is not None and self.mask_is_current and has_regions and has_removal
        return self._advance_snap() and is_prepared and is_drawn

    def _read(self) -> Photo:
        return read_photo(self._path)

    def _advance_start(self, photo: Photo, view: View) -> bool:
        """Set `annotation` and `prepared`. False while the latter is awaited."""
        self.annotation = annotation = self._annotation_for(photo)
        recipe = self._recipe(self._learned)
        self.prepared = prepared = self._prepared.get(
            recipe.key, partial(_prepare, photo.pixels, recipe)
        )
        if prepared and annotation.start is None:
            annotation = labelling.started(annotation, prepared, annotation.origin)
            self.annotation = replace(annotation, digest=photo.digest)
        return prepared is not None

    def _advance_snap(self) -> bool:
        """Whether no snap is under way. An edit made meanwhile calls it off."""
        self.snapped = None
        if self.to_snap != self.annotation:
            self.to_snap = None
        elif self.prepared and self.mask and self.mask_is_current:
            work = partial(labelling.snapped, self.annotation, self.prepared, self.mask.labels)
            self.snapped = self._snapped.get(self.mask, work)
        return self.to_snap is None

    def _advance_stripes(self, view: View) -> bool:
        """Whether those that are wanted are there."""
        self.stripes = None
        if view.removal or not (view.unsure or any(flag.area for flag in self.flags)):
            return True
        if self.prepared and self.annotation.start and Origin.SUGGESTION in self.prepared.starts:
            key = self.prepared, self.annotation.start, self.flags
            work = partial(stripes, self.annotation, self.prepared, self.flags)
            self.stripes = self._stripes.get(key, work)
        return self.stripes is not None

    def _recipe(self, learned: Learned | None) -> Recipe:
        return replace(Recipe.of(self._project, learned), bandwidth=self.annotation.bandwidth)

    def _annotation_for(self, photo: Photo) -> Annotation:
        stored = self.head.annotation if self.head else Annotation()
        if stored.start and stored.start.shape != photo.pixels.shape[:2]:
            stored = Annotation()  # its labels stay in the history, but cannot be shown
        elif self.head and self.head.is_automatic and stored.start:
            is_outdated = self._learned and stored.model != self._recipe(self._learned).model
            if is_outdated or stored.digest != photo.digest:
                stored = Annotation()
        return labelling.in_effect(stored, self._project.settings, self._project.labelled)

    def _advance_mask(self, classes: tuple[int, ...]) -> None:
        annotation, prepared = self.annotation, self.prepared
        start = (annotation.start, annotation.confidence, classes)
        mask = None
        if not annotation.has_marks:
            labels = partial(labelling.starting_labels, annotation, classes)
            mask = self._mask.get(start, partial(_mask, labels))
        if prepared:
            # Asked for before any stroke, so that the first is as quick as the rest.
            corrector = self._corrector.request(
                (prepared, start), partial(labelling.corrector, annotation, prepared, classes)
            )
            if annotation.has_marks:
                mask = self._mask.get(
                    (corrector, annotation.strokes, annotation.pins),
                    lambda: _mask(
                        lambda: labelling.corrected(annotation, corrector.result(), classes),
                    ),
                )
        if mask:
            self.mask, self.mask_is_current = mask, True


def _prepare(image: np.ndarray, recipe: Recipe) -> Prepared:
    warm_up().wait()
    return labelling.prepare(image, recipe)


def _mask(compute: Callable[[], np.ndarray]) -> Mask:
    labels = compute()
    return Mask(labels, outlines(labels))
