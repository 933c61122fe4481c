"""The poses over the photo. With the keypoints tool, it takes the mouse near a point."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import napari
import numpy as np
from qtpy.QtCore import QEvent, QObject, QPointF, Qt, Signal
from qtpy.QtGui import QColor, QPainter, QPen
from qtpy.QtWidgets import QWidget

from ...project import Poses, ProjectError
from ...workflow.editing.session import Session
from ...workflow.poses.fitting import Point, is_poor
from ..painter import Painter, Tool
from ..timers import SEEN_AFTER_MS, countdown
from .drawing import draw_caption, draw_hand, draw_ring

#: In screen pixels: how near the mouse takes a point, and how far it must go to move one.
_REACH, _LEAST_DRAG, _LEAST_HAND = 18, 3, 12
_PRESSES = (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick)


class PoseOverlay(QWidget):
    #: A function that edits the session.
    edited = Signal(object)
    changed = Signal()

    def __init__(self, viewer: napari.Viewer, canvas: QWidget, painter: Painter) -> None:
        super().__init__(canvas)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        #: The poses that have been on screen long enough to be approved.
        self.seen: Poses | None = None
        #: The hand that flipping and deleting apply to: the one that the mouse was on last.
        self.hand = 0
        #: Whether the next drag makes a new hand.
        self.is_adding = False

        self._viewer, self._canvas, self._painter = viewer, canvas, painter
        self._session: Session | None = None
        self._image: object = None
        self._poses: Poses | None = None
        self._is_peeking = False
        #: The point of `hand` under the mouse, and where a drag began and has got to.
        self._point: int | None = None
        self._pressed: np.ndarray | None = None
        self._mouse = self._grip = np.zeros(2)
        self._has_moved = False
        self._dwell = countdown(self, SEEN_AFTER_MS, self._on_seen)
        self._follow = countdown(self, 0, self._bend)
        canvas.installEventFilter(self)
        viewer.scene.camera.events.connect(self._redraw)
        self.hide()

    def show_session(self, session: Session, is_on_screen: bool) -> None:
        """``is_on_screen`` says whether the open image's photo is."""
        self._session = session
        if session.image is not self._image:
            self._image, self.hand, self.is_adding = session.image, 0, False
            self._let_go()
            session.poses.cancel_drag()
            self._show(None)
        self.is_adding &= self._painter.tool == Tool.KEYPOINTS
        self._show(session.poses.shown if is_on_screen and not session.view.removal else None)

    def peek(self, on: bool) -> None:
        self._is_peeking = on
        self.update()

    def detach(self) -> None:
        self._session = None
        self._viewer.scene.camera.events.disconnect(self._redraw)
        with suppress(RuntimeError):  # the canvas may have gone first, and taken this with it
            self._canvas.removeEventFilter(self)
            self.hide()
            self.deleteLater()
        vars(self).update(_viewer=None, _image=None)

    def on_screen(self, places: Any) -> np.ndarray:
        """From rows and columns to x and y."""
        order, centre, scale, middle = self._view()
        return ((np.asarray(places)[..., order] - centre) * scale + middle)[..., ::-1]

    def paintEvent(self, _: Any) -> None:
        from ...pose import KEYPOINT_NAMES

        if self._is_peeking or not self._session:
            return
        poses, is_in_use = self._poses or (), self._painter.tool == Tool.KEYPOINTS
        approved = self._session.image.annotation.approved_poses or ()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setOpacity(1 if is_in_use else 0.6)
            for hand, pose in enumerate(poses):
                mark = "▸ " * (hand == self.hand and len(poses) > 1 and is_in_use)
                title = f"{mark}{pose.side.capitalize()}, {'palm' if pose.shows_palm else 'back'}"
                poor = is_poor(pose) and pose not in approved
                draw_hand(painter, pose, self.on_screen(pose.keypoints), title, poor)
            if self.is_adding and self._pressed is not None:
                painter.setPen(QPen(QColor("white"), 2))
                painter.drawLine(QPointF(*self._pressed), QPointF(*self._mouse))
            elif self._point is not None and poses and is_in_use:
                place = QPointF(*self.on_screen(poses[self.hand].keypoints[self._point]))
                draw_ring(painter, place)
                name = KEYPOINT_NAMES[self._point].replace("_finger", "").replace("_", " ")
                draw_caption(painter, place - QPointF(0, 26), name)

    def eventFilter(self, _: QObject | None, event: Any) -> bool:
        kind = event.type()
        if kind == QEvent.Type.Resize:
            self.resize(event.size())
        if self._poses is None or self._painter.tool != Tool.KEYPOINTS:
            return False
        if kind in _PRESSES:
            return not self._painter.is_panning and self._on_press(event)
        if kind == QEvent.Type.MouseMove:
            return self._on_move(event)
        return kind == QEvent.Type.MouseButtonRelease and self._on_release(event)

    def _on_press(self, event: Any) -> bool:
        if self._pressed is not None:
            return True
        self._mouse, is_left = _place_of(event), event.button() == Qt.MouseButton.LeftButton
        self._aim()
        hand, point = self.hand, self._point
        if self.is_adding and is_left:
            self._take_hold()
        elif point is None or not self._poses:
            return False
        elif event.button() == Qt.MouseButton.RightButton:
            self._edit(lambda session: session.poses.toggle_visible(hand, point))
        elif not is_left:
            return False
        elif event.type() == QEvent.Type.MouseButtonDblClick:
            if point in self._poses[hand].fixed + self._poses[hand].ruled:
                self._edit(lambda session: session.poses.free(hand, point))
            else:
                self._take_hold()
        else:
            self._take_hold()
        return True

    def _on_move(self, event: Any) -> bool:
        self._mouse = _place_of(event)
        if self._pressed is None:
            if event.buttons() == Qt.MouseButton.NoButton:
                self._aim()
            return False
        self._has_moved |= bool(np.hypot(*(self._mouse - self._pressed)) >= _LEAST_DRAG)
        self._follow.start()  # moves that come together count once
        return True

    def _on_release(self, event: Any) -> bool:
        if (pressed := self._pressed) is None or event.button() != Qt.MouseButton.LeftButton:
            return pressed is not None
        self._on_move(event)
        hand, point, has_moved = self.hand, self._point, self._has_moved
        self._let_go()
        if self.is_adding:
            if np.hypot(*(self._mouse - pressed)) >= _LEAST_HAND:
                wrist, knuckle = self._in_photo(pressed), self._in_photo(self._mouse)
                self.is_adding = False
                self._edit(lambda session: session.poses.add(wrist, knuckle))
                self.hand = max(0, len(self._poses or ()) - 1)
        elif has_moved and point is not None:
            place = self._in_photo(self._mouse + self._grip)
            self._edit(lambda session: session.poses.move(hand, point, place))
        self.update()
        return True

    def _take_hold(self) -> None:
        self._pressed, self._has_moved, self._painter.is_dragging = self._mouse, False, True
        if self._poses and self._point is not None:  # so that the point does not jump to the mouse
            self._grip = self.on_screen(self._poses[self.hand].keypoints[self._point]) - self._mouse

    def _let_go(self) -> None:
        self._follow.stop()
        if self._pressed is None:
            self._point = None
        else:
            self._pressed, self._painter.is_dragging = None, False

    def _bend(self) -> None:
        if self._session and self._has_moved and self._point is not None and not self.is_adding:
            with suppress(ProjectError):  # letting go reports it
                place = self._in_photo(self._mouse + self._grip)
                self._session.poses.drag(self.hand, self._point, place)
            self._show(self._session.poses.shown)
        self.update()

    def _aim(self) -> None:
        aimed: tuple[int, int | None] = self.hand, None
        if self._poses and not self.is_adding:
            places = self.on_screen([pose.keypoints for pose in self._poses])
            gaps = np.linalg.norm(places - self._mouse, axis=2)
            if gaps.min() <= _REACH:
                aimed = divmod(int(gaps.argmin()), gaps.shape[1])
        if aimed != (self.hand, self._point):
            self.hand, self._point = aimed
            self.update()

    def _edit(self, change: Callable[[Session], None]) -> None:
        self.edited.emit(change)
        self.seen = self._poses  # the user has just made them

    def _show(self, poses: Poses | None) -> None:
        if poses != self._poses:
            self._poses, self.seen = poses, None
            if self.hand >= len(poses or ()):
                self.hand, self._point = 0, None
            self._dwell.start()
            self.resize(self._canvas.size())
            self.setVisible(poses is not None)
        self._redraw()

    def _on_seen(self) -> None:
        self.seen = self._poses
        self.changed.emit()

    def _redraw(self) -> None:
        if self._poses is not None:
            self.update()

    def _in_photo(self, xy: np.ndarray) -> Point:
        order, centre, scale, middle = self._view()
        row, column = ((xy[::-1] - middle) / scale + centre)[order].tolist()
        return row, column

    def _view(self) -> tuple[list[int], np.ndarray, np.ndarray, np.ndarray]:
        """napari lets the user swap and mirror the axes."""
        camera, shown = self._viewer.scene.camera, self._viewer.dims.displayed[-2:]
        signs = [1 if way in ("down", "right") else -1 for way in map(str, camera.orientation2d)]
        middle = np.array([self._canvas.height(), self._canvas.width()]) / 2
        order = np.argsort(shown).tolist()
        return order, np.array(camera.center[-2:]), camera.zoom * np.array(signs), middle


def _place_of(event: Any) -> np.ndarray:
    return np.array([event.position().x(), event.position().y()])
