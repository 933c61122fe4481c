"""A window on the shape transition network: a row for each example, from its start to its end."""

from typing import TYPE_CHECKING, Any

import numpy as np
from qtpy.QtCore import QPointF, QRectF, Qt
from qtpy.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF
from qtpy.QtWidgets import QDialog, QScrollArea, QVBoxLayout, QWidget

from ..panels.parts import paragraph
from .tracks import colour_of

if TYPE_CHECKING:
    from ...gesture import Network, Node

_ROW, _COLUMN, _TITLES, _PIXELS_PER_RADIUS = 72, 52, 120, 6.5
#: An arrow shows this many seconds of motion, if it is longer than the least.
_ARROW_SECONDS, _LEAST_ARROW, _LONGEST_ARROW = 0.4, 4, 24
_GROUND = QColor(20, 22, 26)
_LEGEND = (
    "Each row is one tag, from left to right. An outline is a stable node: a shape that the hand"
    " held. A ring is a transition node: a blurred moment, without a shape. Arrows show motion."
    " A line that leaves its row goes to a node that an earlier tag has too."
)


class NetworkWindow(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Shape transition network")
        self.picture, self.counts = _Picture(), paragraph()
        area = QScrollArea()
        area.setWidget(self.picture)
        area.setWidgetResizable(True)
        column = QVBoxLayout(self)
        for widget in (self.counts, area, paragraph(_LEGEND)):
            column.addWidget(widget)
        self.resize(1000, 600)

    def show_network(self, network: "Network | None", names: list[str]) -> None:
        if network is self.picture.network and network:
            return
        self.picture.lay_out(network, names)
        if network:
            stable = sum(node.is_stable for node in network.nodes)
            self.counts.setText(
                f"Examples: {len(network.paths)}. Stable nodes: {stable}. Transition nodes:"
                f" {len(network.nodes) - stable}. Links: {len(network.links)}."
            )
        else:
            self.counts.setText("Nothing has been learned yet. Tag a gesture.")


class _Picture(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.network: Network | None = None
        self._names: list[str] = []
        self._places: dict[int, tuple[QPointF, QColor]] = {}

    def lay_out(self, network: "Network | None", names: list[str]) -> None:
        """A node sits in the row of the first example that has it."""
        self.network, self._names, self._places, most = network, names, {}, 0
        paths = network.paths if network else ()
        for row, path in enumerate(paths):
            for column, node in enumerate(dict.fromkeys(path.nodes)):
                place = QPointF(_TITLES + (column + 0.5) * _COLUMN, (row + 0.6) * _ROW)
                self._places.setdefault(node, (place, colour_of(path.name, names)))
                most = max(most, column + 1)
        self.setMinimumSize(_TITLES + most * _COLUMN, len(paths) * _ROW)
        self.update()

    def paintEvent(self, event: Any) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), _GROUND)
            if not self.network:
                return
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for row, path in enumerate(self.network.paths):
                colour = colour_of(path.name, self._names)
                painter.setPen(colour)
                title = QRectF(8, row * _ROW, _TITLES - 12, 1.2 * _ROW)
                painter.drawText(
                    title, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextWordWrap, path.name
                )
                colour.setAlpha(120)
                painter.strokePath(self._line(row, path.nodes), QPen(colour, 1.2))
            in_view = QRectF(event.rect()).adjusted(-_ROW, -_ROW, _ROW, _ROW)
            for node, (place, colour) in self._places.items():
                if in_view.contains(place):
                    _draw_node(painter, self.network.nodes[node], place, colour)

    def _line(self, row: int, nodes: tuple[int, ...]) -> QPainterPath:
        line, bend = QPainterPath(QPointF(_TITLES - 4, (row + 0.6) * _ROW)), QPointF(_COLUMN / 2, 0)
        for node in nodes:
            if (place := self._places[node][0]) != line.currentPosition():
                line.cubicTo(line.currentPosition() + bend, place - bend, place)
        return line


def _draw_node(painter: QPainter, node: "Node", place: QPointF, colour: QColor) -> None:
    painter.setPen(QPen(colour, 1.2))
    painter.setBrush(colour.darker(330) if node.is_stable else _GROUND)
    for contour in node.contours:
        points = np.clip(_PIXELS_PER_RADIUS * contour.astype(float), -0.55 * _ROW, 0.4 * _ROW)
        painter.drawPolygon(QPolygonF([place + QPointF(x, y) for y, x in points.tolist()]))
    if not node.is_stable:
        painter.drawEllipse(place, 6, 6)
    step = complex(*node.motion[::-1]) * _ARROW_SECONDS * _PIXELS_PER_RADIUS
    if abs(step) > _LEAST_ARROW:
        step *= min(1, _LONGEST_ARROW / abs(step))
        tip = place + QPointF(step.real, step.imag)
        painter.setPen(QPen(QColor("white"), 1.2))
        for back in (-step, *(5 * step / abs(step) * np.exp(2.6j * way) for way in (-1, 1))):
            painter.drawLine(tip, tip + QPointF(back.real, back.imag))
