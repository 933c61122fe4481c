"""Keeping the layers in step with the open image, and knowing which mask the user has seen."""

from dataclasses import replace

import napari
import numpy as np
from qtpy.QtCore import QObject, Signal

from ..workflow.editing.open_image import Mask, OpenImage
from ..workflow.editing.session import Session
from .layers import Layers, Role
from .painter import Painter, Tool
from .poses.commands import PoseCommands
from .poses.overlay import PoseOverlay
from .timers import SEEN_AFTER_MS, countdown

#: After this much has gone to the screen, the other layers wait a frame, to keep frames short.
_BYTES_PER_FRAME = 10_000_000
_FRAME_GAP_MS = 20
_LABELS_AWAITED_MS = 200


class Canvas(QObject):
    #: A mask has now been on screen long enough to be approved.
    mask_seen = Signal()
    #: A frame's labels are late, and it should be shown without them.
    overdue = Signal()

    def __init__(self, viewer: napari.Viewer) -> None:
        super().__init__()
        self.layers = Layers(viewer)
        self.layers.restore()
        self.painter = Painter(self.layers)
        native = viewer.window._qt_viewer.canvas.native
        native.installEventFilter(self.painter)
        self.poses = PoseOverlay(viewer, native, self.painter)
        self.pose_commands = PoseCommands(self.poses, self.painter)
        self.seen: Mask | None = None

        self._session: Session | None = None
        self._image: OpenImage | None = None
        self._mask: Mask | None = None
        self._marks_key: object = None
        self._keeps_preview = False
        #: What the view was before the keypoints tool, while that is in use.
        self._was_outlined: bool | None = None
        self._dwell = countdown(self, SEEN_AFTER_MS, self._on_seen)
        self._next_frame = countdown(self, _FRAME_GAP_MS, self.update)
        self._awaited: OpenImage | None = None
        self._patience = countdown(self, _LABELS_AWAITED_MS, self.overdue.emit)
        self.layers.renewed.connect(self._on_renewed)
        self.painter.painted.connect(self._on_painted)

    def follow(self, session: Session) -> None:
        project, left = session.project, self._session
        self._session, self._image = session, None
        self._stop_painting()
        self.painter.set_classes(project.labelled)
        if not (left and left.project.path == project.path):
            self.painter.choose_class(project.labelled[1])
        if session.poses.is_on:
            self.painter.choose_tool(Tool.KEYPOINTS)

    def update(self) -> None:
        if session := self._session:
            if self.painter.tool == Tool.KEYPOINTS and not session.poses.is_on:
                self.painter.choose_tool(Tool.BRUSH)
            self._bare_the_hand(session, self.painter.tool == Tool.KEYPOINTS)
            self._update_layers(session, session.image)
            self.poses.show_session(session, self.shows(session.image))

    def peek(self, on: bool) -> None:
        self.layers.peek(on)
        self.poses.peek(on)

    def _bare_the_hand(self, session: Session, on: bool) -> None:
        """The mask's fill would hide the creases that keypoints are placed by."""
        if on != (self._was_outlined is not None):
            outline = on or bool(self._was_outlined)
            self._was_outlined = session.view.outline if on else None
            session.view = replace(session.view, outline=outline)
            self.layers.set_outlined(outline)

    def _update_layers(self, session: Session, image: OpenImage) -> None:
        self.layers.set_classes(session.project.classes)
        self.painter.set_classes(session.project.labelled)
        self.painter.set_marking(session.view.removal)
        if image is not self._image:
            is_ready = bool(image.problem) or self._is_ready(image)
            if is_ready and image.mask and self._is_in_same_clip(image):
                self._marks_key, self._keeps_preview = None, False
                self.painter.cancel_polygon()  # stopping and starting it takes a third of a step
            else:
                self._stop_painting()
            self._show_mask(None)
            if not is_ready:
                return  # the last photo stays until this one is decoded, which avoids a flash
        if self._next_frame.isActive():
            return
        sent = 0
        for step in (
            self._make_way,
            self._update_photo,
            self._update_after,
            self._update_matte,
            self._update_mask,
            self._update_outline,
            self._update_marks,
            self._update_regions,
            self._update_stripes,
        ):
            sent += step(image)
            if sent >= _BYTES_PER_FRAME:
                self._next_frame.start()
                return

    def shows(self, image: OpenImage) -> bool:
        return image is self._image

    def shows_all_of(self, image: OpenImage) -> bool:
        """Whether its photo, and its mask or the photo without its shadow, are on screen."""
        if self._session and self._session.view.removal:
            return image is self._image and not image.busy
        return image is self._image and image.mask_is_current and self._mask is image.mask

    def reveal_mask(self) -> bool:
        """True if the mask was hidden. It then has to be seen again."""
        self.poses.peek(False)
        if was_hidden := self.layers.reveal_mask():
            self._show_mask(self._mask)
        return was_hidden

    def close(self) -> None:
        self._session = None
        self._dwell.stop()
        self._next_frame.stop()
        self._patience.stop()
        self.poses.detach()
        self.painter.stop()
        self.layers.remove()

    def _is_ready(self, image: OpenImage) -> bool:
        """Within a clip a frame waits a moment for its labels, or they would flicker."""
        is_hurried = self._session and self._session.clips.is_skimming
        if image.picture is None or image.mask or is_hurried or not self._is_in_same_clip(image):
            return image.picture is not None
        if image is not self._awaited:
            self._awaited = image
            self._patience.start()
        return not self._patience.isActive()

    def _is_in_same_clip(self, image: OpenImage) -> bool:
        left = self._image
        return bool(left and left.photo and image.item.clip and left.item.clip == image.item.clip)

    def _make_way(self, image: OpenImage) -> int:
        """A large photo needs a frame to itself, so the old masks leave in the one before."""
        if image is self._image or image.picture is None or image.picture.nbytes < _BYTES_PER_FRAME:
            return 0
        emptied = sum(self._swap(role, None) for role in list(Role)[1:])
        self._stop_painting()
        return _BYTES_PER_FRAME if emptied else 0

    def _update_photo(self, image: OpenImage) -> int:
        picture = image.picture
        if image.item.clip and picture is not None and not self.layers.holds(Role.PHOTO, picture):
            sent = self.layers.show_frame(picture)
        else:
            sent = self._swap(Role.PHOTO, picture)
        if image is not self._image:
            if not self._is_in_same_clip(image):  # there the zoom stays, to follow one spot
                self.layers.fit()
            self._image = image
        return sent

    def _update_after(self, image: OpenImage) -> int:
        assert self._session
        return self._swap(Role.AFTER, image.removal.picture if self._session.view.removal else None)

    def _update_matte(self, image: OpenImage) -> int:
        assert self._session
        view = self._session.view
        return self._swap(Role.MATTE, image.removal.matte if view.removal and view.matte else None)

    def _update_mask(self, image: OpenImage) -> int:
        assert self._session
        # It would hide the very rims that the user is looking for.
        is_shown = image.picture is not None and not self._session.view.removal
        mask = image.mask if is_shown else None
        if mask is not self._mask:
            self._show_mask(mask)
        return self._swap(Role.MASK, mask.labels if mask else None)

    def _update_outline(self, _: OpenImage) -> int:
        return self._swap(Role.OUTLINE, self._mask.outlines if self._mask else None)

    def _update_marks(self, image: OpenImage) -> int:
        # Pins show only in the mask, so their paint stays until the mask has them.
        self._keeps_preview &= image.busy
        if self.painter.is_dragging or self._keeps_preview:
            return 0
        if not image.is_editable or image.picture is None:
            sent = self._swap(Role.MARKS, None)
            self._stop_painting()
            return sent
        assert self._session
        erasing = self.painter.tool == Tool.ERASER
        annotation, classes = image.annotation, self._session.project.labelled
        marks = annotation.strokes, annotation.pins, annotation.flaws
        key = (marks, erasing, classes, self._session.view.removal)
        if key == self._marks_key:
            return 0
        self._marks_key = key
        return self.painter.show(self._session.marks(with_pins=erasing))

    def _update_regions(self, image: OpenImage) -> int:
        return self._swap(Role.REGIONS, image.regions)

    def _update_stripes(self, image: OpenImage) -> int:
        return self._swap(Role.UNSURE, image.stripes)

    def _swap(self, role: Role, array: np.ndarray | None) -> int:
        return 0 if self.layers.holds(role, array) else self.layers.show(role, array)

    def _show_mask(self, mask: Mask | None) -> None:
        self._mask, self.seen = mask, None
        self._dwell.start()

    def _stop_painting(self) -> None:
        self._marks_key, self._keeps_preview = None, False
        self.painter.stop()

    def _on_seen(self) -> None:
        self.seen = self._mask
        self.mask_seen.emit()

    def _on_painted(self) -> None:
        self._marks_key, self._keeps_preview = None, True

    def _on_renewed(self) -> None:
        self._stop_painting()
        self._show_mask(None)
        self.update()
