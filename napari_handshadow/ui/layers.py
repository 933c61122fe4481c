"""Our layers in the viewer. They only show the session, so nothing done to them loses work."""

from collections.abc import Callable, Sequence
from enum import Enum

import napari
import numpy as np
from napari.layers import Image, Labels, Layer
from napari.utils.colormaps import DirectLabelColormap
from napari.utils.transforms import Affine
from qtpy.QtCore import QObject, QTimer, Signal

from ..labels import IGNORE, IGNORE_PIN, LIT
from ..project import LabelClass

IGNORE_COLOUR = "#c4c4c4"
_REPAIR_DELAY_MS = 30


class Role(Enum):
    """From bottom to top. The values are the layers' first names."""

    PHOTO = "Photo"
    MASK = "Mask"
    REGIONS = "Regions"
    MARKS = "Strokes"


_EMPTY = {
    Role.PHOTO: np.zeros((1, 1, 3), np.uint8),
    Role.MASK: np.full((1, 1), LIT, np.uint8),
    Role.REGIONS: np.zeros((1, 1), np.uint8),
    Role.MARKS: np.zeros((1, 1), np.uint8),
}
_OPACITY = {Role.PHOTO: 1.0, Role.MASK: 0.4, Role.REGIONS: 0.5, Role.MARKS: 0.9}


class Layers(QObject):
    """Puts back a layer that is deleted, reordered, transformed or given other data."""

    #: A layer was made or reset, so it needs its data and its tools again.
    renewed = Signal()

    def __init__(self, viewer: napari.Viewer) -> None:
        super().__init__()
        self._viewer = viewer
        self._layers: dict[Role, Layer] = {}
        self._arrays: dict[Role, np.ndarray] = {}
        self._classes: Sequence[LabelClass] = ()
        self._opacity_before_peek: dict[Role, float] = {}
        self._repair = QTimer(self)
        self._repair.setSingleShot(True)
        self._repair.setInterval(_REPAIR_DELAY_MS)
        self._repair.timeout.connect(self.restore)
        viewer.layers.events.removed.connect(self._repair_soon)
        viewer.layers.events.reordered.connect(self._repair_soon)

    def __getitem__(self, role: Role) -> Layer:
        return self._layers[role]

    def restore(self) -> None:
        listed = self._viewer.layers
        renewed = False
        for role in Role:
            layer = self._layers.get(role)
            if layer is None or layer not in listed:
                layer = self._layers[role] = self._make(role)
                self._viewer.add_layer(layer)
                self._arrays[role], renewed = layer.data, True
            elif layer.data is not self._arrays[role]:
                self.show(role, None)
                renewed = True
            _straighten(layer)
        places = [listed.index(self._layers[role]) for role in Role]
        if places != sorted(places):
            listed.move_multiple(places, len(listed))
        if renewed:
            self.renewed.emit()

    def remove(self) -> None:
        layers, self._layers = self._layers, {}
        self._repair.stop()
        for layer in layers.values():
            if layer in self._viewer.layers:
                self._viewer.layers.remove(layer)

    def holds(self, role: Role, array: np.ndarray | None) -> bool:
        data = self[role].data
        return data is array if array is not None else data.base is _EMPTY[role]

    def show(self, role: Role, array: np.ndarray | None) -> None:
        layer = self[role]
        self._arrays[role] = _EMPTY[role].view() if array is None else array
        layer.data = self._arrays[role]
        if role in (Role.MASK, Role.REGIONS):
            layer.editable = False
        if role == Role.REGIONS:
            layer.visible = array is not None

    def fit(self) -> None:
        self._viewer.fit_to_view(layers=[self[Role.PHOTO]], margin=0.02)

    def select(self, role: Role) -> None:
        self[role].visible = True
        self._viewer.layers.selection.active = self[role]

    def set_classes(self, classes: Sequence[LabelClass]) -> None:
        if classes != self._classes:
            self._classes = classes
            for role in (Role.MASK, Role.MARKS):
                if role in self._layers:
                    self[role].colormap = self._colormap(role)

    def set_outlined(self, outlined: bool) -> None:
        self.peek(False)
        self[Role.MASK].opacity = 1.0 if outlined else _OPACITY[Role.MASK]

    def peek(self, on: bool) -> None:
        if on and not self._opacity_before_peek:
            for role in (Role.MASK, Role.REGIONS, Role.MARKS):
                self._opacity_before_peek[role] = self[role].opacity
                self[role].opacity = 0
        while not on and self._opacity_before_peek:
            role, opacity = self._opacity_before_peek.popitem()
            self[role].opacity = opacity

    def reveal_mask(self) -> bool:
        """Show the photo and its mask. True if either was hidden."""
        hidden = [r for r in (Role.PHOTO, Role.MASK) if not (self[r].visible and self[r].opacity)]
        self.peek(False)
        for role in hidden:
            self[role].visible = True
            self[role].opacity = self[role].opacity or _OPACITY[role]
        return bool(hidden)

    def _make(self, role: Role) -> Layer:
        empty, name = _EMPTY[role].view(), role.value
        layer: Layer
        if role == Role.PHOTO:
            layer = Image(empty, name=name, rgb=True, contrast_limits=(0, 255))
        else:
            layer = Labels(empty, name=name, colormap=self._colormap(role), opacity=_OPACITY[role])
            layer.editable = False
        layer.visible = role != Role.REGIONS
        layer.locked = True
        for event in ("affine", "scale", "translate", "rotate", "shear"):
            layer.events[event].connect(self._repair_soon)
        layer.events.data.connect(self._watcher(role))
        return layer

    def _watcher(self, role: Role) -> Callable[[], None]:
        def on_data() -> None:
            if role in self._layers and self[role].data is not self._arrays[role]:
                self._repair_soon()

        return on_data

    def _colormap(self, role: Role) -> DirectLabelColormap:
        colours: dict[int | None, str] = {known.id: known.colour for known in self._classes}
        background = LIT if role == Role.MASK else 0
        if role == Role.REGIONS:
            colours = {1: "white"}
        colours |= {IGNORE: IGNORE_COLOUR, IGNORE_PIN: IGNORE_COLOUR}
        colours |= {None: "transparent", background: "transparent"}
        return DirectLabelColormap(color_dict=colours, background_value=background)

    def _repair_soon(self) -> None:
        if self._layers:
            self._repair.start()


def _straighten(layer: Layer) -> None:
    corners = np.array([[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]])
    if not np.allclose([layer.data_to_world(corner) for corner in corners], corners):
        layer.affine = Affine(ndim=2)
        layer.rotate, layer.shear, layer.scale, layer.translate = 0, [0], (1, 1), (0, 0)
