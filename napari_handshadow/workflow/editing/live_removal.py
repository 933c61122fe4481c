"""The open image without its shadow, kept up to date in the background."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ...media import Photo
from ...project import Annotation
from ..batches.removal import removed
from ..warm_up import warm_up
from .display import Look, View, for_screen, wiped
from .jobs import Lane, Latest, cancel_all

if TYPE_CHECKING:
    from ...matte import Removal, ShadowRemover
    from .open_image import Mask


class LiveRemoval:
    def __init__(self, lane: Lane) -> None:
        #: The newest finished result, and whether it is that of the image as it is now.
        self.matte: np.ndarray | None = None
        self.picture: np.ndarray | None = None
        self.is_current = False
        #: Why the shadow cannot be removed.
        self.problem: str | None = None
        self._remover: Latest[ShadowRemover] = Latest(lane)
        self._removal: Latest[Removal] = Latest(lane)
        self._after: Latest[np.ndarray] = Latest(lane)
        self._picture: Latest[np.ndarray] = Latest(lane)

    def advance(
        self, photo: Photo, before: np.ndarray, mask: "Mask", annotation: Annotation, view: View
    ) -> bool:
        """True once there is nothing more to wait for."""
        annotation = replace(annotation, weights=view.weights or annotation.weights)
        remover = self._remover.request(mask, partial(_remover, photo.pixels, mask.labels))
        removal = self._removal.request(
            (remover, annotation.weights, annotation.flaws),
            lambda: removed(remover.result(), annotation),
        )
        after = self._after.request(
            (removal, view.look), lambda: _after(removal.result().image, photo.pixels, view.look)
        )
        try:
            picture = self._picture.get(
                (after, view.wipe), lambda: wiped(before, after.result(), view.wipe)
            )
        except Exception as error:  # the labels can still be worked on
            self.matte, self.picture, self.problem = None, None, str(error)
            return True
        if picture is not None:
            self.matte, self.picture, self.problem = removal.result().matte, picture, None
        self.is_current = picture is not None
        return self.is_current

    def close(self) -> None:
        cancel_all(self)


def _remover(image: np.ndarray, labels: np.ndarray) -> "ShadowRemover":
    warm_up().wait()
    from ...matte import ShadowRemover

    return ShadowRemover(image, labels)


def _after(image: np.ndarray, original: np.ndarray, look: Look) -> np.ndarray:
    return for_screen(image, look, exposed_like=original)
