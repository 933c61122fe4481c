"""Approving, moving through the images, and taking edits back."""

from ...project import DEFAULT_WEIGHTS
from ...workflow.editing.session import Session
from ..editor import Editor
from ..keys import Keys
from ..painter import Tool
from .parts import KeyButton, Panel

_ROWS = (
    {"approve": ("Approve", "Keeps the mask that you see, and goes to the next image to label.")},
    {
        "previous": ("‹ Previous", "The previous image in the list."),
        "skip": ("Skip", "Leaves this image out of exports, and goes on."),
        "next": ("Next ›", "The next image in the list. Your strokes here are kept."),
    },
    {
        "undo": ("Undo", "Takes back the last step, also an approval."),
        "redo": ("Redo", "Brings back what was undone."),
        "clear": ("Clear", "Removes your strokes. An approved image starts over."),
    },
)


class Steps(Panel):
    def __init__(self, editor: Editor, keys: Keys) -> None:
        super().__init__(editor, keys)
        self._buttons: dict[str, KeyButton] = {}
        for row in _ROWS:
            made = {command: self.command_button(command, *text) for command, text in row.items()}
            self.add_row(*made.values())
            self._buttons |= made
        self._buttons["approve"].setStyleSheet("QPushButton { font-weight: bold; padding: 8px }")

    def show_session(self, session: Session) -> None:
        image, canvas = session.image, self.editor.canvas
        possible = {
            "approve": bool(image.mask) and not (image.problem or session.poses.is_preparing),
            "previous": session.index > 0,
            "next": session.index + 1 < len(session.items),
            "undo": session.can_undo or bool(canvas and canvas.painter.tool == Tool.POLYGON),
            "redo": session.can_redo,
            "clear": _can_clear(session, self.editor),
        }
        for command, enabled in possible.items():
            self._buttons[command].setEnabled(enabled)


def _can_clear(session: Session, editor: Editor) -> bool:
    annotation = session.image.annotation
    if session.view.removal:
        return bool(annotation.flaws) or annotation.weights != DEFAULT_WEIGHTS
    if editor.canvas and editor.canvas.painter.tool == Tool.KEYPOINTS:
        return annotation.poses is not None
    return annotation.has_marks or annotation.origin.is_users_work
