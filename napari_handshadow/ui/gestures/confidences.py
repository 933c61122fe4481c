"""A bar for each gesture: how well it fits the frames around the open one."""

from typing import Any

import numpy as np
from qtpy.QtCore import QRectF, Qt
from qtpy.QtGui import QColor, QPainter
from qtpy.QtWidgets import QWidget

from ...workflow.editing.session import Session
from .tracks import colour_of

_HEIGHT, _NARROWEST, _WIDEST, _GAP = 20, 64, 160, 4


class Confidences(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(_HEIGHT)
        self.values: dict[str, float] = {}
        self._names: list[str] = []

    def show_session(self, session: Session) -> None:
        found, number = session.gestures.watcher.suggested, session.clips.number
        values, self._names = {}, session.gestures.names
        if found and number < len(found.confidences):
            values = dict(sorted(zip(found.names, found.confidences[number].tolist(), strict=True)))
        if values != self.values:
            self.values = values
            self.update()

    def paintEvent(self, _: Any) -> None:
        # Where there is no room for all, the likeliest show, still in the order of their names.
        likeliest = sorted(self.values, key=self.values.__getitem__, reverse=True)
        names = sorted(likeliest[: max(1, self.width() // _NARROWEST)])
        width = min(_WIDEST, self.width() / max(1, len(names)))
        with QPainter(self) as painter:
            font = painter.font()
            font.setPixelSize(11)
            painter.setFont(font)
            for place, name in enumerate(names):
                box, share = QRectF(place * width, 0, width - _GAP, _HEIGHT), self.values[name]
                painter.fillRect(box, QColor(20, 22, 26))
                filled = box.adjusted(0, 0, -box.width() * (1 - float(np.clip(share, 0, 1))), 0)
                painter.fillRect(filled, colour_of(name, self._names).darker(170))
                painter.setPen(QColor("white" if share > 0.5 else "#a9aeb8"))
                inside, figure = box.adjusted(3, 0, -3, 0), f"{share:.0%}"
                room = int(inside.width()) - painter.fontMetrics().horizontalAdvance(f" {figure}")
                title = painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, room)
                painter.drawText(inside, Qt.AlignmentFlag.AlignVCenter, title)
                painter.drawText(
                    inside, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight, figure
                )
