"""The part of a session that is about removing the open image's shadow: the user's edits."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ...labels import IGNORE_PIN, PENUMBRA
from ...project import DEFAULT_WEIGHTS, Origin
from . import edits
from .edits import Patch

if TYPE_CHECKING:
    from .session import Session


class RemovalWork:
    """Use it from the session's thread."""

    def __init__(self, session: "Session") -> None:
        self._session = session

    def flaws(self, *, shown: bool) -> np.ndarray:
        """A new array for the brush to paint on: if ``shown``, with the spots marked as wrong."""
        annotation = self._session.image.annotation
        assert annotation.start
        if shown and annotation.flaws:
            return annotation.flaws.unpack() * np.uint8(IGNORE_PIN)
        return np.zeros(annotation.start.shape, np.uint8)

    def mark_flaw(self, patch: Patch) -> None:
        if (image := self._session.image).is_editable:
            self._session.edit(edits.flawed(image.annotation, patch))

    def set_weights(self, weights: tuple[float, ...]) -> None:
        self._session.view = replace(self._session.view, weights=None)
        self._change(weights=weights)

    def reset(self) -> None:
        self._change(weights=DEFAULT_WEIGHTS, flaws=None)

    @property
    def can_split_labels(self) -> bool:
        session = self._session
        return PENUMBRA in session.project.labelled and session.image.removal.is_current

    def split_labels(self) -> bool:
        """Take umbra and penumbra from the matte on screen. False if that changes nothing."""
        image = self._session.image
        if not (self.can_split_labels and image.mask and image.removal.matte is not None):
            return False
        from ...matte import labels_from_matte

        labels = labels_from_matte(image.removal.matte, image.mask.labels)
        if np.array_equal(labels, image.mask.labels):
            return False
        classes = self._session.project.labelled
        return self._session.edit(edits.redrawn(image.annotation, labels, classes, Origin.MATTE))

    def _change(self, **changes: Any) -> None:
        if (image := self._session.image).is_editable:
            self._session.edit(replace(image.annotation, **changes))
