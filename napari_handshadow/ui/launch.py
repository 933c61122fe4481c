"""The ways into the editor: the command, drag and drop, and File > Open Sample."""

import ctypes
import platform
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import napari
from qtpy.QtWidgets import QDockWidget

from . import PLUGIN

if TYPE_CHECKING:
    from .dock import EditorDock

SAMPLES_URI = "handshadow://samples"
_M_ARENA_MAX = -8


def run_editor(source: Path, project_file: Path | None = None) -> None:
    share_one_heap()
    viewer = napari.Viewer(title="Handshadow", show=False)
    dock = dock_of(viewer)
    give_the_photo_room(dock)
    dock.editor.open(source, project_file)
    viewer.show()
    dock.window().showMaximized()
    napari.run()


def share_one_heap() -> None:
    """glibc keeps freed memory apart for each thread: a sixth of all that a long clip takes."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def give_the_photo_room(dock: "EditorDock") -> None:
    """Hide napari's layer panels, which labelling does not need. Its Window menu has them."""
    for frame in dock.window().findChildren(QDockWidget):
        if not frame.isAncestorOf(dock):
            frame.hide()


def dock_of(viewer: napari.Viewer) -> "EditorDock":
    """The viewer's editor, opened if need be."""
    frame, dock = viewer.window.add_plugin_dock_widget(PLUGIN)
    frame.show()
    return dock


def get_reader(path: str | list[str]) -> Callable[[str], list[tuple[None]]] | None:
    # Without a window there is nothing to open the editor in.
    return _read if isinstance(path, str) and napari.current_viewer() else None


def _read(path: str) -> list[tuple[None]]:
    viewer = napari.current_viewer()
    assert viewer
    editor = dock_of(viewer).editor
    if path == SAMPLES_URI:
        editor.open_samples()
    else:
        editor.open(Path(path))
    return [(None,)]  # the editor adds its own layers
