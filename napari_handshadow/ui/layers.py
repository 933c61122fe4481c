"""Our layers in the viewer. They only show the session, so nothing done to them loses work."""

from collections.abc import Callable, Sequence
from enum import Enum

import napari
import numpy as np
from napari.layers import Image, Labels, Layer
from napari.utils.colormaps import CyclicLabelColormap
from napari.utils.transforms import Affine
from qtpy.QtCore import QObject, Signal
from qtpy.QtGui import QColor

from ..labels import IGNORE_PIN, LIT
from ..project import LabelClass
from ..workflow.editing.edits import Patch
from .timers import countdown

IGNORE_COLOUR = "#c4c4c4"
_REPAIR_DELAY_MS = 30


class Role(Enum):
    """From bottom to top. The values are the layers' first names."""

    PHOTO = "Photo"
    AFTER = "Without shadow (computed)"
    MATTE = "Matte"
    MASK = "Mask"
    OUTLINE = "Outline"
    REGIONS = "Regions"
    UNSURE = "Unsure"
    MARKS = "Strokes"


_EMPTY: dict[Role, np.ndarray] = {
    Role.PHOTO: np.zeros((1, 1, 3), np.uint8),
    Role.AFTER: np.zeros((1, 1, 3), np.uint8),
    Role.MATTE: np.ones((1, 1), np.float32),
    Role.MASK: np.full((1, 1), LIT, np.uint8),
    Role.OUTLINE: np.full((1, 1), LIT, np.uint8),
    Role.REGIONS: np.zeros((1, 1), np.uint8),
    Role.UNSURE: np.zeros((1, 1), np.uint8),
    Role.MARKS: np.zeros((1, 1), np.uint8),
}
_OPACITY = dict.fromkeys(Role, 1.0) | {
    Role.MASK: 0.35,
    Role.REGIONS: 0.5,
    Role.UNSURE: 0.7,
    Role.MARKS: 0.9,
}
_SEE_THROUGH = 0.25
_PICTURES = (Role.PHOTO, Role.AFTER, Role.MATTE)
_HIDDEN_WHEN_EMPTY = (Role.AFTER, Role.MATTE, Role.REGIONS, Role.UNSURE)


class Layers(QObject):
    """Puts back a layer that is deleted, reordered, transformed or given other data."""

    #: A layer was made or reset, so it needs its data and its tools again.
    renewed = Signal()
    #: Another layer became the active one.
    selected = Signal()

    def __init__(self, viewer: napari.Viewer) -> None:
        super().__init__()
        self._viewer = viewer
        self._layers: dict[Role, Layer] = {}
        #: What each layer was asked to show, and the array that it was given for that.
        self._sources: dict[Role, np.ndarray | None] = {}
        self._arrays: dict[Role, np.ndarray] = {}
        self._frame = np.zeros(0, np.uint8)
        self._classes: Sequence[LabelClass] = ()
        self._opacity_before_peek: dict[Role, float] = {}
        self._is_see_through = False
        self._repair = countdown(self, _REPAIR_DELAY_MS, self.restore)
        self._fitted_zoom: float | None = None
        # Once layers have been shown or hidden, napari draws this as a black square in the circle.
        viewer.canvas.overlays["_brush_circle"].box = False
        viewer.canvas.events.size.connect(self._on_resize)
        viewer.layers.selection.events.active.connect(self._on_selection)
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
                self._sources[role], self._arrays[role], renewed = None, layer.data, True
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
        listed = self._viewer.layers
        with listed.batched_update():
            for layer in layers.values():
                if layer in listed:
                    listed.remove(layer)
            # napari frees their buffers next, in whichever OpenGL context happens to be current.
            self._viewer.window._qt_viewer.canvas.native.makeCurrent()

    @property
    def are_alone(self) -> bool:
        """Whether the viewer has no layer of the user's own."""
        return set(self._viewer.layers) <= set(self._layers.values())

    @property
    def is_users_own_active(self) -> bool:
        active = self._viewer.layers.selection.active
        return active is not None and active not in self._layers.values()

    def holds(self, role: Role, array: np.ndarray | None) -> bool:
        return self._sources.get(role) is array

    def show(self, role: Role, array: np.ndarray | None) -> int:
        """Show an array, or nothing. Returns how many bytes have to go to the screen."""
        layer = self[role]
        self._sources[role] = array
        if role in _HIDDEN_WHEN_EMPTY:
            _set_visible(layer, array is not None)
        array = _EMPTY[role] if array is None else array
        if role in _PICTURES:
            self._arrays[role] = array
            layer.data = array
        elif layer.data is self._arrays[role] and layer.data.shape == array.shape:
            return _repaint(layer, array)
        else:
            self._arrays[role] = array.copy()
            with layer.events.data.blocker():  # on which napari would build its shader anew
                layer.data = self._arrays[role]
            layer.editable = role == Role.MARKS
        return array.nbytes

    def show_frame(self, picture: np.ndarray) -> int:
        """Copied over the last one, so that napari has no extents to work out."""
        layer = self[Role.PHOTO]
        if layer.data is self._frame and layer.data.shape == picture.shape:
            layer.data[:] = picture
            layer.refresh(thumbnail=False, highlight=False, extent=False)
        else:
            self._frame = picture.copy()
            self.show(Role.PHOTO, self._frame)
        self._sources[Role.PHOTO] = picture
        return picture.nbytes

    def fit(self) -> None:
        self._viewer.fit_to_view(layers=[self[Role.PHOTO]], margin=0.02)
        self._fitted_zoom = self._viewer.scene.camera.zoom

    def select(self, role: Role) -> None:
        _set_visible(self[role], True)
        if self[role] in self._viewer.layers:  # a deleted one is selected once it is put back
            self._viewer.layers.selection.active = self[role]

    def set_help(self, role: Role, text: str) -> None:
        self[role].help = text
        if self._viewer.layers.selection.active is self[role]:
            self._viewer.help = text

    def set_classes(self, classes: Sequence[LabelClass]) -> None:
        if classes != self._classes:
            self._classes = classes
            for role in (Role.MASK, Role.OUTLINE, Role.MARKS):
                if role in self._layers:
                    self[role].colormap = self._colormap(role)

    def set_outlined(self, outlined: bool) -> None:
        self[Role.MASK].visible = not outlined

    def set_see_through(self, on: bool) -> None:
        """The strokes' layer also draws an open polygon, which must not hide what is traced."""
        if on != self._is_see_through and not self._opacity_before_peek:
            self._is_see_through = on
            self[Role.MARKS].opacity = _SEE_THROUGH if on else _OPACITY[Role.MARKS]

    def peek(self, on: bool) -> None:
        if on and not self._opacity_before_peek:
            for role in list(Role)[1:]:
                self._opacity_before_peek[role] = self[role].opacity
                self[role].opacity = 0
        while not on and self._opacity_before_peek:
            role, opacity = self._opacity_before_peek.popitem()
            self[role].opacity = opacity

    def reveal_mask(self) -> bool:
        """Show the photo and its mask. True if either was hidden."""
        hidden = [role for role in Role if not (self[role].visible and self[role].opacity)]
        needed = [Role.PHOTO, Role.OUTLINE] if Role.MASK in hidden else [Role.PHOTO]
        hidden = [role for role in hidden if role in needed]
        self.peek(False)
        for role in hidden:
            self[role].visible = True
            self[role].opacity = self[role].opacity or _OPACITY[role]
        return bool(hidden)

    def _make(self, role: Role) -> Layer:
        empty, name = _EMPTY[role].copy(), role.value
        layer: Layer
        if role == Role.MATTE:
            layer = Image(empty, name=name, contrast_limits=(0, 1))
        elif role in _PICTURES:
            layer = Image(empty, name=name, rgb=True, contrast_limits=(0, 255))
        else:
            layer = Labels(empty, name=name, colormap=self._colormap(role), opacity=_OPACITY[role])
            layer.editable = False
        layer.visible = role not in _HIDDEN_WHEN_EMPTY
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

    def _colormap(self, role: Role) -> CyclicLabelColormap:
        # A full cycle, as napari compiles for seconds in order to use a direct colormap.
        colours = np.zeros((256, 4))
        for known in self._classes:
            colours[known.id] = _rgba(known.colour)
        colours[IGNORE_PIN] = _rgba(IGNORE_COLOUR)
        if role == Role.MARKS:
            return CyclicLabelColormap(colors=colours)
        if role == Role.REGIONS:
            return CyclicLabelColormap(colors=[(0, 0, 0, 0), (1, 1, 1, 1)])
        if role == Role.UNSURE:
            return CyclicLabelColormap(colors=[(0, 0, 0, 0), (1, 0.2, 1, 1)])
        colours[LIT] = colours[IGNORE_PIN]  # lit is clear; the cycle wraps 0 to its place
        return CyclicLabelColormap(colors=colours, background_value=LIT)

    def _on_resize(self) -> None:
        if self._layers and self._viewer.scene.camera.zoom == self._fitted_zoom:
            self.fit()

    def _on_selection(self) -> None:
        if self._layers:
            self.selected.emit()

    def _repair_soon(self) -> None:
        if self._layers:
            self._repair.start()


def _straighten(layer: Layer) -> None:
    corners = np.array([[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]])
    if not np.allclose([layer.data_to_world(corner) for corner in corners], corners):
        layer.affine = Affine(ndim=2)
        layer.rotate, layer.shear, layer.scale, layer.translate = 0, [0], (1, 1), (0, 0)


def _rgba(name: str) -> tuple[float, ...]:
    colour = QColor(name)
    return colour.redF(), colour.greenF(), colour.blueF(), 1.0


def _set_visible(layer: Layer, visible: bool) -> None:
    if layer.visible != visible:  # napari redraws everything even for no change
        layer.visible = visible


def _repaint(layer: Layer, labels: np.ndarray) -> int:
    """Send only the part that changed, as napari's own brush does."""
    patch = Patch.between(layer.data, labels)
    if patch is None:
        return 0
    layer.data[patch.window] = patch.values
    if not layer.visible:  # its texture may be an earlier image's, and is renewed when it shows
        return 0
    layer.events.labels_update(data=patch.values, offset=[part.start for part in patch.window])
    return patch.values.nbytes
