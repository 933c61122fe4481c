import os

import numpy as np
import pytest

from napari_handshadow.ui.layers import Role
from tests.safety.scenes import SHAPE, write_clip, write_photos
from tests.safety.walk import Walk

_KEYS = {"next": "D", "previous": "A", "undo": "Ctrl+Z", "redo": "Ctrl+Shift+Z", "propagate": "K"}


class Hands:
    """On the real window's mouse and keys."""

    def __init__(self, user):
        self.user = user

    @property
    def session(self):
        return self.user.session

    def do(self, command):
        if command in _KEYS:
            self.user.press(_KEYS[command])
        else:
            self.user.editor.do(command)

    def go_to(self, index):
        self.user.editor.change(lambda session: session.go_to(index))

    def paint(self, chance):
        self.user.look()
        number = chance.randrange(len(classes := self.session.project.labelled))
        point, strokes = tuple(chance.randrange(4, side - 4) for side in SHAPE), []
        painted = self.user.editor.canvas.painter.painted
        painted.connect(note := lambda *stroke: strokes.append(stroke))
        self.user.press(str(number + 1))
        self.user.drag(point)
        painted.disconnect(note)
        assert self.session.marks(with_pins=True)[point] == classes[number]
        return strokes[0] if strokes else (None, False)

    def approve(self):
        image, layers = self.session.image, self.user.editor.canvas.layers
        is_seen = (
            image.mask and image.mask_is_current and self.user.editor.canvas.seen is image.mask
        )
        labels = np.array(layers[Role.MASK].data) if is_seen else None
        self.user.press("Return")
        return labels

    def look(self):
        return self.user.look()

    def meddle(self, chance):
        if layers := self.user.viewer.layers:
            del layers[chance.randrange(len(layers))]
            self.user.qtbot.wait(50)

    def reopen(self):
        source = self.session.dataset.source
        self.user.editor.close()
        self.user.editor.open(source)


@pytest.mark.parametrize("seed", range(int(os.environ.get("WALKS", 1))))
@pytest.mark.parametrize("kind", ["photos", "clip"])
def test_a_random_walk_in_the_window_stores_what_the_model_says(newcomer, tmp_path, kind, seed):
    folder = tmp_path / "set"
    source = write_clip(folder, 6) if kind == "clip" else write_photos(folder, 3)
    newcomer.editor.open(source, classes=(1, 2, 4) if kind == "clip" else (1, 2))
    Walk(Hands(newcomer), seed).run(25)


def test_a_layer_may_be_deleted_while_the_next_image_loads(user):
    user.viewer.layers.remove(user.editor.canvas.layers[Role.MARKS])
    user.session.go_to(1)
    user.session.wait()
    user.editor.refresh()  # before the layer is put back
    user.qtbot.wait(100)
    user.look()
    user.drag((100, 110), (100, 140))
    assert user.session.image.annotation.has_marks
