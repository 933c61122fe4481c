"""The photo without its shadow: before and after, the matte, the four weights, and export."""

import math
from functools import partial
from pathlib import Path

from qtpy.QtWidgets import QFileDialog, QGridLayout, QLabel

from ...workflow.batches.removal import remove_all
from ...workflow.editing.session import Session
from ..editor import Editor
from ..keys import Keys
from .background import BackgroundJob, Work, folder_for
from .parts import Panel, button, checkbox, move_quietly, plain_tip, slider

_WEIGHTS = {
    "Colour": "Likelihood. Up: the shadow takes the colours of the lit surface nearby.",
    "Outline": "Prior. Up: the matte keeps to the depth and profile measured along the outline.",
    "Even": "Image smoothness. Up: more of the photo's edges count as the shadow's, and vanish.",
    "Texture": "Matte smoothness. Up: the matte is flatter, and more texture stays in the photo.",
}
_STEPS_PER_DOUBLING, _DOUBLINGS = 2, 5
_WIPE_STEPS = 100


class Removing(Panel):
    def __init__(self, editor: Editor, keys: Keys) -> None:
        super().__init__(editor, keys)
        self.wipe = slider(
            0,
            _WIPE_STEPS,
            lambda step: editor.set_view(wipe=step / _WIPE_STEPS),
            "Left of the line is the photo as it was.",
        )
        self.matte = checkbox(
            "Matte", lambda on: editor.set_view(matte=on), "The share of light that each pixel got."
        )
        self.add_row(QLabel("Before | after"), self.wipe, self.matte)

        reach = _STEPS_PER_DOUBLING * _DOUBLINGS
        self.weights = [slider(-reach, reach, self._on_weights, "") for _ in _WEIGHTS]
        grid = QGridLayout()
        for place, (title, made) in enumerate(zip(_WEIGHTS, self.weights, strict=True)):
            row, column = divmod(place, 2)
            grid.addWidget(QLabel(title), row, 2 * column)
            grid.addWidget(made, row, 2 * column + 1)
            made.sliderReleased.connect(self._on_weights)
        self.column.addLayout(grid)

        self.split = button(
            "Penumbra from matte",
            editor.split_by_matte,
            "Divides the shadow into umbra and penumbra by the matte. Its outline stays."
            " Needs the Penumbra class.",
        )
        self.job = BackgroundJob(editor, keys, "Export all mattes and photos…", self._work)
        self.job.ended.connect(self.job.take_in_frames)
        tip = "Forgets the spots that you marked, and puts the weights back."
        self.add_row(self.split, self.command_button("clear", "Reset", tip))
        self.add_row(self.job)

    def show_session(self, session: Session) -> None:
        self.matte.setChecked(session.view.matte)
        move_quietly(self.wipe, session.view.wipe * _WIPE_STEPS)
        self.split.setEnabled(session.removal.can_split_labels)
        weights = session.image.annotation.weights
        for made, weight, tip in zip(self.weights, weights, _WEIGHTS.values(), strict=True):
            move_quietly(made, _STEPS_PER_DOUBLING * math.log2(max(weight, 2**-_DOUBLINGS)))
            made.setToolTip(plain_tip(f"× {weight:.2g}. {tip}"))

    def _on_weights(self, _: int = 0) -> None:
        """A drag shows its result as it goes, and becomes one edit when it ends."""
        weights = tuple(2 ** (made.value() / _STEPS_PER_DOUBLING) for made in self.weights)
        if any(made.isSliderDown() for made in self.weights):
            self.editor.set_view(weights=weights)
        else:
            self.editor.change(lambda session: session.removal.set_weights(weights))

    def _work(self, session: Session) -> Work | None:
        start = self.editor.nearby_folder
        if not (chosen := QFileDialog.getExistingDirectory(self, "Folder for the results", start)):
            return None
        folder = folder_for(session, Path(chosen), "shadow-free")
        return partial(remove_all, session.dataset, folder, session.learner.learned)
