"""Suggestions on or off, the regions' colour range, and the keys."""

import math
from functools import partial

from qtpy.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QGridLayout,
    QKeySequenceEdit,
    QLabel,
    QWidget,
)

from ...workflow.editing.session import Session
from ..editor import Editor
from ..keys import Keys
from .parts import Panel, button, checkbox, move_quietly, slider

_STEPS_PER_DOUBLING = 2


class Options(Panel):
    def __init__(self, editor: Editor, keys: Keys) -> None:
        super().__init__(editor, keys)
        self.suggestions = checkbox(
            "Start from a suggestion",
            lambda on: editor.change(lambda session: session.set_suggestions(on)),
            "Turn it off for fully manual ground truth: every image then starts blank.",
        )
        self.bandwidth = slider(
            -2 * _STEPS_PER_DOUBLING,
            2 * _STEPS_PER_DOUBLING,
            self._on_bandwidth,
            "How different two colours can be within one region. Lower it for faint shadows.",
        )
        self.bandwidth.setTracking(False)
        self.clip = checkbox(
            "The images are frames",
            self._on_clip,
            "Takes each folder of images for a clip, with a timeline and propagation.",
        )
        self.keypoints = checkbox(
            "Keypoints",
            lambda on: editor.change(lambda session: session.set_keypoints(on)),
            "Off hides them, and approves masks alone. Those that you have stay in the project.",
        )
        self._bandwidth_text = QLabel()
        self.add_row(self.suggestions, self.keypoints)
        self.add_row(self.clip)
        self.add_row(QLabel("Bandwidth"), self.bandwidth, self._bandwidth_text)
        self.add_row(button("Change the keys…", lambda: KeysDialog(keys, self).show()))

    def show_session(self, session: Session) -> None:
        bandwidth = session.image.annotation.bandwidth
        self.suggestions.setChecked(session.project.settings.suggestions)
        self.keypoints.setVisible(session.poses.is_offered)
        self.keypoints.setChecked(session.poses.is_on)
        item = session.image.item
        self.clip.setVisible(session.dataset.source.is_dir() and not item.is_in_video)
        self.clip.setChecked(bool(item.clip))
        move_quietly(self.bandwidth, _STEPS_PER_DOUBLING * math.log2(bandwidth))
        self._bandwidth_text.setText(f"× {bandwidth:.2f}")

    def _on_clip(self, on: bool) -> None:
        if session := self.editor.session:
            self.editor.open(session.dataset.source, session.project.path, clip=on)

    def _on_bandwidth(self, step: int) -> None:
        self.editor.change(lambda session: session.set_bandwidth(2 ** (step / _STEPS_PER_DOUBLING)))


class KeysDialog(QDialog):
    def __init__(self, keys: Keys, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Keys")
        self.setModal(True)
        self._keys = keys
        self.fields: dict[str, QKeySequenceEdit] = {}
        grid = QGridLayout(self)
        grid.addWidget(QLabel("Click a field, then press its new key."), 0, 0, 1, 4)
        rows = math.ceil(len(keys.titles) / 2)
        for place, (command, title) in enumerate(keys.titles.items()):
            column, row = divmod(place, rows)
            field = self.fields[command] = QKeySequenceEdit()
            field.setMaximumSequenceLength(1)
            field.editingFinished.connect(partial(self._on_key, command))
            grid.addWidget(QLabel(title), row + 1, 2 * column)
            grid.addWidget(field, row + 1, 2 * column + 1)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.addButton(button("Defaults", keys.reset), QDialogButtonBox.ButtonRole.ResetRole)
        buttons.rejected.connect(self.reject)
        grid.addWidget(buttons, rows + 1, 0, 1, 4)
        buttons.setFocus()
        self.finished.connect(self.deleteLater)
        keys.rebound.connect(self._show_keys)
        self._show_keys()

    def _show_keys(self) -> None:
        for command, field in self.fields.items():
            field.setKeySequence(next(iter(self._keys.of(command)), ""))

    def _on_key(self, command: str) -> None:
        key = self.fields[command].keySequence()
        if key != next(iter(self._keys.of(command)), None):
            self._keys.bind(command, key)
