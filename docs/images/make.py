"""Take editor.png: the real window on a sample with its stored strokes.

xvfb-run -a -s "-screen 0 1400x900x24" python docs/images/make.py
"""

import os
import tempfile
from pathlib import Path

import napari
import numpy as np
from qtpy.QtTest import QTest

from napari_handshadow.media import read_photo
from napari_handshadow.samples import samples_folder
from napari_handshadow.ui.launch import dock_of, give_the_photo_room
from napari_handshadow.workflow.editing.edits import Patch

APPROVED, SHOWN = (1, 2, 3), 0


def main():
    viewer = napari.Viewer(title="Handshadow")
    dock = dock_of(viewer)
    give_the_photo_room(dock)
    dock.window().resize(1280, 720)
    editor = dock.editor
    editor.open_samples()
    session = editor.session
    for index in (*APPROVED, SHOWN):
        session.go_to(index)
        item = session.items[index]
        session.wait()
        strokes = read_photo(samples_folder() / "strokes" / f"{Path(item.path).stem}.png").pixels
        session.paint(Patch.between(np.zeros_like(strokes), strokes))
        session.wait()
        if index != SHOWN:
            session.approve(session.image.mask)
    editor.refresh()
    QTest.qWait(1000)
    dock.window().grab().save(str(Path(__file__).with_name("editor.png")))
    viewer.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HANDSHADOW_DATA"] = scratch
        main()
