"""A hand's skeleton, drawn at the same size whatever the zoom."""

import numpy as np
from qtpy.QtCore import QPointF, QRectF, Qt
from qtpy.QtGui import QColor, QPainter, QPen

from ...project import Pose

#: The wrist's, and then each finger's from the thumb on.
_COLOURS = ("#ffffff", "#ff9440", "#ffee58", "#4be37a", "#45c4ff", "#d98cff")
_POOR, _EDGE, _PLATE = QColor("#c8c8c8"), QColor(0, 0, 0, 200), QColor(0, 0, 0, 170)
_WARNING = QColor("#a4161a")
_RADIUS = 4.0


def draw_hand(painter: QPainter, pose: Pose, places: np.ndarray, title: str, poor: bool) -> None:
    """``places`` are the keypoints' x and y. A poor match is grey and dashed."""
    from ...hand_model import BONES

    points = [QPointF(x, y) for x, y in places.tolist()]
    colours = [_POOR if poor else QColor(_COLOURS[(n + 3) // 4]) for n in range(len(points))]
    for start, end in BONES:
        for colour, width in ((_EDGE, 3.5), (colours[end], 1.8)):
            pen = QPen(colour, width)
            if poor:
                pen.setDashPattern([4 / width, 5 / width])
                pen.setCapStyle(Qt.PenCapStyle.FlatCap)
            painter.setPen(pen)
            painter.drawLine(points[start], points[end])
    for index, (point, colour) in enumerate(zip(points, colours, strict=True)):
        painter.setPen(QPen(_EDGE, 1.2) if pose.visible[index] else QPen(colour, 1.6))
        painter.setBrush(colour if pose.visible[index] else _EDGE)
        if index in pose.fixed:
            painter.drawRect(QRectF(point.x() - 5, point.y() - 5, 10, 10))
        else:
            painter.drawEllipse(point, _RADIUS, _RADIUS)
    below_wrist = places[0] + (0, 24 if places[0, 1] > places[:, 1].mean() else -24)
    text = f"{title}: poor match" if poor else title
    draw_caption(painter, QPointF(*below_wrist), text, _WARNING if poor else _PLATE)


def draw_caption(painter: QPainter, centre: QPointF, text: str, ground: QColor = _PLATE) -> None:
    """Kept within the window."""
    box = QRectF(painter.fontMetrics().boundingRect(text)).adjusted(-6, -2, 6, 2)
    box.moveCenter(centre)
    room = painter.window()
    box.moveLeft(max(0, min(box.left(), room.width() - box.width())))
    box.moveTop(max(0, min(box.top(), room.height() - box.height())))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(ground)
    painter.drawRoundedRect(box, 3, 3)
    painter.setPen(QColor("white"))
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)


def draw_ring(painter: QPainter, centre: QPointF) -> None:
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(QPen(QColor("white"), 1.5))
    painter.drawEllipse(centre, 2.2 * _RADIUS, 2.2 * _RADIUS)
