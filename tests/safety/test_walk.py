import os
import time

import pytest

from napari_handshadow.workflow.dataset import open_dataset
from napari_handshadow.workflow.editing.session import Session
from tests.safety.scenes import dab, write_clip, write_photos
from tests.safety.walk import Walk


class Hands:
    """On a session without a window."""

    def __init__(self, source, classes):
        self.session = Session(open_dataset(source, classes=classes))

    def do(self, command):
        session = self.session
        if step := {"next": 1, "previous": -1}.get(command):
            session.go_to(session.index + step)
        else:
            getattr(session.clips if command == "propagate" else session, command)()

    def go_to(self, index):
        self.session.go_to(index)

    def paint(self, chance):
        patch, pin = dab(chance, (0, *self.session.project.labelled)), chance.random() < 0.2
        self.session.paint(patch, pin=pin)
        return patch, pin

    def approve(self):
        mask = self.session.image.mask
        return mask.labels if self.session.approve(mask) else None

    def look(self):
        """Without waiting for a propagation."""
        self.session.advance()
        while self.session.image.busy:
            time.sleep(0.002)
            self.session.advance()
        assert not self.session.image.problem
        return self.session.image.mask.labels

    def meddle(self, chance):
        self.session.reload()

    def reopen(self):
        self.session.close()
        self.session = Session(open_dataset(self.session.dataset.source))


@pytest.mark.parametrize("seed", range(int(os.environ.get("WALKS", 1))))
@pytest.mark.parametrize("kind", ["photos", "clip"])
def test_a_random_walk_stores_what_the_model_says(tmp_path, kind, seed):
    if kind == "clip":
        hands = Hands(write_clip(tmp_path, 12), (1, 2, 4))
    else:
        hands = Hands(write_photos(tmp_path, 5), (1, 2))
    try:
        Walk(hands, seed).run(200)
    finally:
        hands.session.close()
