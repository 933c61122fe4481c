"""The painting tools. napari paints on the strokes layer, and what changed becomes an edit."""

from collections.abc import Collection, Iterator
from enum import StrEnum
from typing import Any

import numpy as np
from napari.layers import Labels
from qtpy.QtCore import QEvent, QObject, Qt, QTimer, Signal

from ..labels import IGNORE_PIN, LIT
from ..workflow.editing.edits import Patch
from .layers import Layers, Role

LARGEST_BRUSH = 1000
_HELP = "The right button paints lit. Scroll to zoom; hold Space and drag to pan."
_KEY_EVENTS = (QEvent.Type.KeyPress, QEvent.Type.KeyRelease)
_PAN_HELP = "Scroll to zoom; drag away from the keypoints to pan."


class Tool(StrEnum):
    BRUSH = "brush"
    ERASER = "eraser"
    PRECISE = "precise"
    POLYGON = "polygon"
    FILL = "fill"
    #: It paints nothing. Away from a keypoint, it pans.
    KEYPOINTS = "keypoints"


_MODES = {
    Tool.BRUSH: "paint",
    Tool.ERASER: "erase",
    Tool.PRECISE: "paint",
    Tool.POLYGON: "polygon",
    Tool.FILL: "fill",
}


class Painter(QObject):
    #: A `Patch`, and whether it pins its pixels.
    painted = Signal(object, bool)
    #: The row and column to fill from.
    filled = Signal(int, int)
    #: The tool, the class or the size changed, or a drag ended.
    changed = Signal()
    #: The layer was asked to "undo" or "redo".
    asked = Signal(str)

    def __init__(self, layers: Layers) -> None:
        super().__init__()
        self.tool = Tool.BRUSH
        #: A class id, or IGNORE_PIN.
        self.value = LIT
        self.is_dragging = False
        #: Whether Space is down. napari forgets that with each image, and for the keypoints tool.
        self.is_panning = False
        #: Whether the brush marks spots that still look wrong without their shadow, not a class.
        self.is_marking = False
        self._layers = layers
        self._adopted: Labels | None = None
        self._classes: Collection[int] = ()
        self._tool_before_eraser = Tool.BRUSH
        #: The layer's pixels before the stroke in progress; None while there is nothing to edit.
        self._before: np.ndarray | None = None
        # The brush keeps its size on screen from photo to photo; the precise one, in pixels.
        self._photo_side = 640
        self._brush_share = 1 / 60
        self._precise_size = 4

    @property
    def size(self) -> int:
        if self.tool == Tool.PRECISE:
            return self._precise_size
        return max(1, round(self._brush_share * self._photo_side))

    def set_size(self, size: int) -> None:
        size = min(max(size, 1), LARGEST_BRUSH)
        if self.tool == Tool.PRECISE:
            self._precise_size = size
        else:
            self._brush_share = size / self._photo_side
        self._apply()

    def resize(self, steps: int) -> None:
        self.set_size(round(self.size * 1.2**steps) + steps)

    def choose_tool(self, tool: Tool) -> None:
        self._take(tool)
        self.take_the_mouse()

    def choose_class(self, value: int) -> None:
        self.value = value
        self.choose_tool(self._tool_before_eraser)

    def set_classes(self, classes: Collection[int]) -> None:
        self._classes = classes
        if self.value not in (*classes, IGNORE_PIN):
            self.value = LIT
            self._apply()

    def set_marking(self, on: bool) -> None:
        if on != self.is_marking:
            self.is_marking = on
            self._take(Tool.BRUSH)
            self._apply()

    def take_the_mouse(self) -> None:
        self._layers.select(Role.MARKS)
        self._apply()

    def show(self, marks: np.ndarray) -> int:
        """Show marks to paint on. Returns how many bytes have to go to the screen."""
        was_stopped, self._before = self._before is None, marks
        sent = self._layers.show(Role.MARKS, marks)
        self._photo_side = max(marks.shape)
        if was_stopped:
            self.take_the_mouse()
        return sent

    def stop(self) -> None:
        self.cancel_polygon()
        self._before, self.is_dragging = None, False
        self._layer.editable = False
        self._layer.mouse_pan = False  # or a stroke that comes too early would move the photo

    def finish_polygon(self) -> bool:
        polygon = self._polygon
        if was_drawing := bool(polygon.points):
            polygon.points = polygon.points[:-1]  # the last one only follows the mouse
            polygon.add_polygon_to_labels(self._layer)
            self._collect()
        return was_drawing

    def take_back_corner(self) -> bool:
        points = self._polygon.points
        if points:  # the last one only follows the mouse
            self._polygon.points = points[:-2] + points[-1:] if len(points) > 2 else []
        return bool(points)

    def cancel_polygon(self) -> bool:
        if was_drawing := bool(self._polygon.points):
            self._polygon.points = []
        return was_drawing

    def eventFilter(self, _: QObject | None, event: Any) -> bool:
        """On napari's canvas."""
        kind, was_panning = event.type(), self.is_panning
        if kind in _KEY_EVENTS and event.key() == Qt.Key.Key_Space and not event.isAutoRepeat():
            self.is_panning = kind == QEvent.Type.KeyPress
        elif kind == QEvent.Type.FocusOut:
            self.is_panning = False
        if was_panning and not self.is_panning:
            self._apply()
        return False

    @property
    def _label(self) -> int:
        return IGNORE_PIN if self.is_marking else self.value

    @property
    def _polygon(self) -> Any:
        return self._layer._overlays["polygon"]

    @property
    def _layer(self) -> Labels:
        layer = self._layers[Role.MARKS]
        assert isinstance(layer, Labels)
        if layer is not self._adopted:
            self._adopted = layer
            # One history, the session's; and a fill follows the mask, not this layer.
            vars(layer).update(
                undo=lambda: self.asked.emit("undo"),
                redo=lambda: self.asked.emit("redo"),
                fill=lambda *_, **__: None,
            )
            layer.mouse_drag_callbacks.insert(0, self._on_drag)
            self._layers.set_help(Role.MARKS, _HELP)
            layer.events.paint.connect(self._on_paint)
            layer.events.mode.connect(self._on_mode)
            layer.events.selected_label.connect(self._on_label)
            layer.events.brush_size.connect(self._on_size)
        return layer

    def _take(self, tool: Tool) -> None:
        self.tool = tool
        if tool not in (Tool.ERASER, Tool.KEYPOINTS):
            self._tool_before_eraser = tool
        if tool != Tool.POLYGON:
            self.cancel_polygon()

    def _apply(self) -> None:
        layer = self._layer
        layer.selected_label = self._label
        if self._before is not None:
            layer.editable = True
            is_idle = self.is_panning or self.tool == Tool.KEYPOINTS
            layer.mode = "pan_zoom" if is_idle else _MODES[self.tool]
            self._layers.set_see_through(self.tool == Tool.POLYGON)
            layer.mouse_pan = is_idle
            layer.brush_size = self.size
        self.changed.emit()

    def _on_drag(self, layer: Labels, event: Any) -> Iterator[None]:
        if layer.mode == "fill" and event.button == 1:
            row, column = np.round(layer.world_to_data(event.position))
            self.filled.emit(int(row), int(column))
        if layer.mode not in ("paint", "erase"):
            return
        self.is_dragging = True
        if event.button == 2 and not self.is_marking:
            layer.selected_label = LIT
        try:
            reached = layer.world_to_data(event.position)
            yield
            while event.type == "mouse_move":
                reached = layer.world_to_data(event.position)
                yield
            # napari drops moves that come close together, and paints nothing on release. On a
            # busy computer a stroke would lose its end, or all but its first dot.
            if layer.cursor != "circle_frozen":  # as while Alt resizes the brush
                label = 0 if layer.mode == "erase" else layer.selected_label
                layer._draw(label, reached, layer.world_to_data(event.position))
        finally:
            self.is_dragging = False
            layer.selected_label = self._label
            self.changed.emit()

    def _on_paint(self) -> None:
        if not self._collect():  # outside a drag, napari tells of paint before it applies it
            QTimer.singleShot(0, self._collect)

    def _collect(self) -> bool:
        if self._before is None or self._before.shape != self._layer.data.shape:
            return False
        if patch := Patch.between(self._before, self._layer.data):
            self._before[patch.window] = patch.values
            self.painted.emit(patch, self.tool != Tool.BRUSH)
        return patch is not None

    # napari's own controls and keys work too.

    def _on_mode(self) -> None:
        layer = self._layer
        layer._overlays["brush_stroke"].enabled = False  # the right button paints lit instead
        # napari's own help names keys that the editor has taken.
        self._layers.set_help(Role.MARKS, _PAN_HELP if self.tool == Tool.KEYPOINTS else _HELP)
        tools = [tool for tool, mode in _MODES.items() if mode == layer.mode]
        if tools and self.tool not in tools:
            self._take(tools[0])
            self._apply()

    def _on_label(self) -> None:
        label = self._layer.selected_label
        if label != self._label and not self.is_dragging:
            self.value = label if label in (*self._classes, IGNORE_PIN) else self.value
            self._apply()

    def _on_size(self) -> None:
        if self._layer.brush_size != self.size and self._layer.mode == _MODES.get(self.tool):
            self.set_size(self._layer.brush_size)
