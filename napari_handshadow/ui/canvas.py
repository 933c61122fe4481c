"""Keeping the layers in step with the open image, and knowing which mask the user has seen."""

import napari
import numpy as np
from qtpy.QtCore import QObject, QTimer, Signal

from ..workflow.open_image import Mask, OpenImage
from ..workflow.session import Session
from .layers import Layers, Role
from .painter import Painter, Tool

#: A mask that has been on screen for less than this cannot have been seen.
_SEEN_AFTER_MS = 120
#: Above this size each layer is sent to the screen in a frame of its own, to keep frames short.
_LARGE_PIXELS = 3_000_000
_FRAME_GAP_MS = 20


class Canvas(QObject):
    #: A mask has now been on screen long enough to be approved.
    mask_seen = Signal()

    def __init__(self, viewer: napari.Viewer, session: Session) -> None:
        super().__init__()
        self.layers = Layers(viewer)
        self.layers.set_classes(session.project.classes)
        self.layers.restore()
        self.painter = Painter(self.layers)
        self.painter.set_classes(session.project.labelled)
        self.painter.value = session.project.labelled[1]
        self.seen: Mask | None = None

        self._session = session
        self._image: OpenImage | None = None
        self._mask: Mask | None = None
        self._marks_key: object = None
        self._keeps_preview = False
        self._dwell = self._timer(_SEEN_AFTER_MS)
        self._dwell.timeout.connect(self._on_seen)
        self._next_frame = self._timer(_FRAME_GAP_MS)
        self._next_frame.timeout.connect(self.update)
        self.layers.renewed.connect(self._on_renewed)
        self.painter.painted.connect(self._on_painted)

    def update(self) -> None:
        session, image = self._session, self._session.image
        self.layers.set_classes(session.project.classes)
        self.painter.set_classes(session.project.labelled)
        if image is not self._image:
            self._stop_painting()
            self._show_mask(None)
            if image.picture is None and not image.problem:
                return  # the last photo stays until this one is decoded, which avoids a flash
        if self._next_frame.isActive():
            return
        is_large = image.picture is not None and image.picture.size > 3 * _LARGE_PIXELS
        for step in (
            self._update_photo,
            self._update_mask,
            self._update_marks,
            self._update_regions,
        ):
            if step(image) and is_large:
                self._next_frame.start()
                return

    def reveal_mask(self) -> bool:
        """True if the mask was hidden. It then has to be seen again."""
        if was_hidden := self.layers.reveal_mask():
            self._show_mask(self._mask)
        return was_hidden

    def close(self) -> None:
        self._dwell.stop()
        self._next_frame.stop()
        self.layers.remove()

    def _update_photo(self, image: OpenImage) -> bool:
        if image is self._image:
            return self._swap(Role.PHOTO, image.picture)
        self._image = image
        for role in (Role.MARKS, Role.REGIONS, Role.MASK):
            self._swap(role, None)
        self._stop_painting()
        self._swap(Role.PHOTO, image.picture)
        self.layers.fit()
        return True

    def _update_mask(self, image: OpenImage) -> bool:
        mask = image.mask if image.picture is not None else None
        if mask is not self._mask:
            self._show_mask(mask)
        return self._swap(Role.MASK, mask and mask.shown)

    def _update_marks(self, image: OpenImage) -> bool:
        # Pins show only in the mask, so their paint stays until the mask has them.
        self._keeps_preview &= image.busy
        if self.painter.is_dragging or self._keeps_preview:
            return False
        if not image.is_editable or image.picture is None:
            self._stop_painting()
            return False
        erasing = self.painter.tool == Tool.ERASER
        annotation, classes = image.annotation, self._session.project.labelled
        key = (annotation.strokes, annotation.pins, erasing, classes)
        if key == self._marks_key:
            return False
        self._marks_key = key
        return self.painter.show(self._session.marks(with_pins=erasing))

    def _update_regions(self, image: OpenImage) -> bool:
        return self._swap(Role.REGIONS, image.regions)

    def _swap(self, role: Role, array: np.ndarray | None) -> bool:
        if is_stale := not self.layers.holds(role, array):
            self.layers.show(role, array)
        return is_stale

    def _show_mask(self, mask: Mask | None) -> None:
        self._mask, self.seen = mask, None
        self._dwell.start()

    def _stop_painting(self) -> None:
        self._marks_key, self._keeps_preview = None, False
        self.painter.show(None)

    def _on_seen(self) -> None:
        self.seen = self._mask
        self.mask_seen.emit()

    def _on_painted(self) -> None:
        self._marks_key, self._keeps_preview = None, True

    def _on_renewed(self) -> None:
        self._stop_painting()
        self._show_mask(None)
        self.update()

    def _timer(self, milliseconds: int) -> QTimer:
        timer = QTimer(self)
        timer.setSingleShot(True)
        timer.setInterval(milliseconds)
        return timer
