"""How the photo and its mask are shown. Nothing here changes a label."""

from qtpy.QtWidgets import QLabel

from ...workflow.editing.display import Look
from ...workflow.editing.session import Session
from ..editor import Editor
from ..keys import Keys
from .parts import KeyButton, Panel, button, move_quietly, slider

_STEPS = 10  # per stop of brightness, and per unit of gamma


class Viewing(Panel):
    def __init__(self, editor: Editor, keys: Keys) -> None:
        super().__init__(editor, keys)
        peek = KeyButton(keys, "peek", "Peek", "Hold to see the bare photo.")
        peek.pressed.connect(lambda: editor.peek(True))
        peek.released.connect(lambda: editor.peek(False))
        self._outline = self.command_button("outline", "Outline", "The mask without its fill.")
        self._regions = self.command_button("regions", "Regions", "The pieces that strokes move.")
        self._outline.setCheckable(True)
        self._regions.setCheckable(True)
        self.add_row(peek, self._outline, self._regions)

    def show_session(self, session: Session) -> None:
        self._outline.setChecked(session.view.outline)
        self._regions.setChecked(session.view.regions)


class Light(Panel):
    def __init__(self, editor: Editor, keys: Keys) -> None:
        super().__init__(editor, keys)
        self.brightness = slider(-2 * _STEPS, 6 * _STEPS, self._on_move, "For display only.")
        self.gamma = slider(_STEPS // 2, 4 * _STEPS, self._on_move, "Lifts the shade, on screen.")
        for title, made in (("Brightness", self.brightness), ("Gamma", self.gamma)):
            label = QLabel(title)
            label.setMinimumWidth(self.fontMetrics().horizontalAdvance("Brightness "))
            self.add_row(label, made)
        self.add_row(button("Show the photo as it is", lambda: editor.set_view(look=Look())))

    def show_session(self, session: Session) -> None:
        move_quietly(self.brightness, session.view.look.brightness * _STEPS)
        move_quietly(self.gamma, session.view.look.gamma * _STEPS)

    def _on_move(self, _: int) -> None:
        look = Look(self.brightness.value() / _STEPS, self.gamma.value() / _STEPS)
        self.editor.set_view(look=look)
