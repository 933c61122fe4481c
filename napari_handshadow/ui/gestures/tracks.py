"""The timeline's rows for gestures: tags, suggestions and blurred frames."""

from collections.abc import Sequence

import numpy as np
from qtpy.QtCore import Qt
from qtpy.QtGui import QColor, QPainter, QPen

from ...workflow.editing.session import Session
from ...workflow.gestures.spans import Span
from ..timeline.tracks import Scale, Track, draw_bars

_BLURRED_COLOUR = "#ff8c42"


def colour_of(name: str, names: Sequence[str]) -> QColor:
    """Each of ``names`` is a golden angle on from the one before, so that few look alike."""
    if name not in names:
        return QColor("grey")
    return QColor.fromHsv((200 + round(137.5 * names.index(name))) % 360, 130, 235)


class TagTrack(Track):
    title = "Gestures"
    height = 18

    def spans(self, session: Session) -> list[Span]:
        return session.gestures.tags

    def state(self, session: Session) -> object:
        spans = self.spans(session)
        return (spans, session.gestures.names) if spans or session.gestures.is_on else None

    def draw(self, painter: QPainter, scale: Scale, session: Session) -> None:
        font = painter.font()
        font.setPixelSize(11)
        painter.setFont(font)
        for span in self.spans(session):
            box = scale.span(span.numbers, self.height - 1)
            box.setLeft(max(box.left(), -1))
            colour = colour_of(span.name, () if span.is_outdated else session.gestures.names)
            painter.setPen(QColor("black") if span.tag else QPen(colour, 1, Qt.PenStyle.DashLine))
            painter.setBrush(colour if span.tag else colour.darker(400))
            painter.drawRect(box)
            painter.setPen(QColor("black") if span.tag else colour)
            text = "⚠ " * span.is_outdated + span.name + "?" * (span.tag is None)
            painter.drawText(box.adjusted(3, 0, -1, 0), Qt.AlignmentFlag.AlignVCenter, text)

    def describe(self, session: Session, number: int) -> str:
        if not (span := session.gestures.at(number, self.spans(session))):
            return ""
        if span.confidence is not None:
            return f"perhaps “{span.name}” ({span.confidence:.0%})"
        return f"“{span.name}”" + " (the file has changed since)" * span.is_outdated

    def click(self, session: Session, number: int) -> bool:
        if span := session.gestures.at(number, self.spans(session)):
            session.gestures.pick(span)
        return span is not None


class SuggestionTrack(TagTrack):
    title = "Suggested"

    def spans(self, session: Session) -> list[Span]:
        return session.gestures.suggestions


class BlurTrack(Track):
    title = "Blurred"
    height = 11

    def state(self, session: Session) -> object:
        flags = session.gestures.blurred
        return (b"" if flags is None else flags.tobytes()) if session.gestures.is_on else None

    def draw(self, painter: QPainter, scale: Scale, session: Session) -> None:
        assert session.clips.clip
        if (flags := session.gestures.blurred) is not None:
            flags = np.pad(flags, (0, len(session.clips.clip.items) - len(flags)))
            draw_bars(painter, scale, flags, self.height, _BLURRED_COLOUR)

    def describe(self, session: Session, number: int) -> str:
        flags = session.gestures.blurred
        return "blurred" if flags is not None and flags[number : number + 1].any() else ""
