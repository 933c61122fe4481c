"""The tracks, one under another, with the open frame and the selection. It takes the mouse."""

from typing import Any

from qtpy.QtCore import QEvent, QRectF, Qt
from qtpy.QtGui import QColor, QPainter, QPixmap
from qtpy.QtWidgets import QToolTip, QWidget

from ...workflow.editing.session import Session
from ..editor import Editor
from ..panels.parts import plain_tip
from ..timers import countdown
from .tracks import Scale, Track

_GAP, _RULER = 2, 14
_FEWEST_FRAMES, _ZOOM_PER_NOTCH = 20, 1.5
_GROUND, _SELECTED = QColor(0, 0, 0, 60), QColor(61, 155, 255, 50)
HELP = "Drag to scrub, Shift+drag to select, scroll to zoom."


class Strip(QWidget):
    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self.tracks: list[Track] = []
        self._editor = editor
        self._clip: object = None
        self._shown: object = None
        self._in_view, self._number = range(1), 0
        self._states: dict[Track, object] = {}
        self._drawn: dict[Track, tuple[object, QPixmap]] = {}
        #: Where a drag that selects began, and the frame that a drag that scrubs has reached.
        self._anchor: int | None = None
        self._wanted: int | None = None
        self._scrub = countdown(self, 0, self._go)
        self._is_scrubbing = False

    @property
    def scale(self) -> Scale:
        return Scale(self._in_view, max(1, self.width() - self.margin))

    @property
    def margin(self) -> int:
        """The width of the titles, left of the tracks."""
        return 8 + max(self.fontMetrics().horizontalAdvance(track.title) for track in self.tracks)

    def show_session(self, session: Session) -> None:
        clip, number = session.clips.clip, session.clips.number
        assert clip
        if clip is not self._clip:
            self._clip, self._in_view, self._drawn = clip, range(len(clip.items)), {}
        if number != self._number and number not in self._in_view:
            self._view(number - len(self._in_view) // 10, len(self._in_view))
        self._number = number
        states = ((track, track.state(session)) for track in self.tracks)
        self._states = {track: state for track, state in states if state is not None}
        self.setFixedHeight(_RULER + sum(track.height + _GAP for track in self._states))
        # Without a graphics card, any repaint costs as much as a whole frame.
        if (shown := (clip, number, session.clips.selection, self._states)) != self._shown:
            self._shown = shown
            self.update()

    def paintEvent(self, _: Any) -> None:
        if not ((session := self._editor.session) and session.clips.clip is self._clip):
            return
        painter, scale, margin = QPainter(self), self.scale, self.margin
        ink = self.palette().windowText().color()
        painter.setPen(ink)
        font = painter.font()
        font.setPixelSize(11)
        painter.setFont(font)
        painter.translate(margin, 0)
        self._draw_ruler(painter, scale)
        for track, top in self._rows():
            title = QRectF(-margin, top, margin, track.height)
            painter.drawText(title, Qt.AlignmentFlag.AlignVCenter, track.title)
            painter.fillRect(0, top, scale.width, track.height, _GROUND)
            painter.drawPixmap(0, top, self._picture(track, scale, session))
        painter.setClipRect(0, 0, scale.width, self.height())
        if selection := session.clips.selection:
            painter.fillRect(scale.span(selection, self.height()), _SELECTED)
        painter.fillRect(QRectF(scale.x(self._number + 0.5) - 1, 0, 2, self.height()), ink)
        painter.end()

    def mousePressEvent(self, event: Any) -> None:
        session, number = self._editor.session, self._number_under(event)
        if not session:
            return
        is_left = event.button() == Qt.MouseButton.LeftButton
        if not is_left or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._anchor = number
        elif (track := self._track_at(event.position().y())) and track.click(session, number):
            self._editor.refresh()
            return
        elif number not in (session.clips.selection or ()):
            session.clips.deselect()
        self._is_scrubbing = True
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: Any) -> None:
        if self._is_scrubbing:
            self._wanted = self._number_under(event)
            self._scrub.start(0)  # moves that come together count once

    def mouseReleaseEvent(self, event: Any) -> None:
        self.mouseMoveEvent(event)
        self._is_scrubbing = False
        self._go()
        self._anchor = None

    def wheelEvent(self, event: Any) -> None:
        turn, count = event.angleDelta(), len(self._in_view)
        if abs(turn.x()) > abs(turn.y()):
            self._view(self._in_view.start - round(turn.x() / 1200 * count), count)
        else:
            held = self._number_under(event)
            wanted = max(_FEWEST_FRAMES, round(count / _ZOOM_PER_NOTCH ** (turn.y() / 120)))
            self._view(round(held - (held - self._in_view.start) * wanted / count), wanted)
        self.update()

    def event(self, event: Any) -> bool:
        if event.type() == QEvent.Type.ToolTip and (session := self._editor.session):
            number = self.scale.number_at(event.pos().x() - self.margin)
            facts = filter(None, (track.describe(session, number) for track in self._states))
            tip = plain_tip(f"Frame {number}: {', '.join(facts)}") + plain_tip(HELP)
            QToolTip.showText(event.globalPos(), tip, self)
            return True
        return super().event(event)

    def _go(self) -> None:
        session, number, anchor = self._editor.session, self._wanted, self._anchor
        if not session or number is None:
            return
        canvas = self._editor.canvas
        if self._is_scrubbing and canvas and not canvas.shows(session.image):
            self._scrub.start(10)  # or a long drag would show no frame at all
            return

        def go(session: Session) -> None:
            session.clips.set_playing(False)
            session.clips.go_to(number)
            if anchor is not None:
                session.clips.select(anchor, number)

        self._wanted = None
        self._editor.change(go)

    def _view(self, first: int, count: int) -> None:
        session = self._editor.session
        total = len(session.clips.clip.items) if session and session.clips.clip else 1
        first = max(0, min(first, total - count))
        self._in_view = range(first, min(first + count, total))

    def _rows(self) -> list[tuple[Track, int]]:
        rows, top = [], _RULER
        for track in self._states:
            rows.append((track, top))
            top += track.height + _GAP
        return rows

    def _track_at(self, y: float) -> Track | None:
        return next((track for track, top in self._rows() if 0 <= y - top < track.height), None)

    def _number_under(self, event: Any) -> int:
        return self.scale.number_at(event.position().x() - self.margin)

    def _picture(self, track: Track, scale: Scale, session: Session) -> QPixmap:
        key = self._states[track], scale
        if track not in self._drawn or self._drawn[track][0] != key:
            picture = QPixmap(scale.width, track.height)
            picture.fill(Qt.GlobalColor.transparent)
            with QPainter(picture) as painter:
                track.draw(painter, scale, session)
            self._drawn[track] = key, picture
        return self._drawn[track][1]

    def _draw_ruler(self, painter: QPainter, scale: Scale) -> None:
        steps = (digit * 10**power for power in range(8) for digit in (1, 2, 5))
        step = next(step for step in steps if step * scale.width >= 70 * len(scale.frames))
        for number in range(-(-scale.frames.start // step) * step, scale.frames.stop, step):
            x = round(scale.x(number + 0.5))
            painter.drawLine(x, _RULER - 4, x, _RULER - 1)
            painter.drawText(x + 3, _RULER - 3, str(number))
