"""The keypoints' row in the dock, and what the guidance says about them."""

from qtpy.QtWidgets import QSizePolicy

from ...workflow.editing.session import Session
from ...workflow.poses.fitting import is_poor
from ..editor import Editor
from ..keys import Keys
from ..painter import Tool
from ..panels.parts import Panel, button


class Posing(Panel):
    def __init__(self, editor: Editor, keys: Keys) -> None:
        super().__init__(editor, keys)
        tip = "Suggests 21 keypoints for each hand in the mask, and lets you drag them."
        self.tool = self.command_button(Tool.KEYPOINTS, "Keypoints", tip)
        self.flip = self.command_button("flip", "Flip", "Makes a left hand right, or the reverse.")
        tip = "For a hand that was missed: drag from its wrist to its middle finger's knuckle."
        self.add = button("Add", lambda: editor.do("add_hand"), tip)
        self.delete = button("Delete", lambda: editor.do("delete_hand"), "Deletes the pose.")
        self.tool.setCheckable(True)
        self.add.setCheckable(True)
        self.add_row(self.tool, self.flip, self.add, self.delete)
        for made in (self.tool, self.flip, self.add, self.delete):
            made.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def show_session(self, session: Session) -> None:
        assert self.editor.canvas
        poses, canvas = session.poses, self.editor.canvas
        self.setVisible(poses.is_offered)
        self.tool.setChecked(canvas.painter.tool == Tool.KEYPOINTS)
        self.add.setChecked(canvas.poses.is_adding)
        for made in (self.flip, self.add, self.delete):
            made.setVisible(poses.is_on)


def advice_on_poses(editor: Editor, session: Session, approve: str) -> str | None:
    """None if there is nothing to say about them."""
    assert editor.canvas
    poses, annotation = session.poses, session.image.annotation
    if poses.problem:
        return f"⚠ {poses.problem}"
    if poses.is_preparing:
        if poses.progress:
            return "Building the hand's prototypes, which happens once: {} of {}.".format(
                *poses.progress
            )
        return "Getting keypoints ready. The first time, it takes about a minute. You can paint."
    if (shown := poses.shown) is None:
        return None
    if editor.canvas.poses.is_adding:
        return "Drag from the hand's wrist to the knuckle of its middle finger."
    if annotation.approved and shown == annotation.approved_poses:
        return None
    if any(map(is_poor, shown)):
        return "⚠ A poor match. Correct the mask, drag a few points into place, or delete the pose."
    if editor.canvas.painter.tool == Tool.KEYPOINTS:
        if not shown and session.image.fitter and session.image.fitter.suggested:
            return (
                "This hand has no pose, so exports of keypoints skip the image. Add one, or Clear."
            )
        if not shown:
            return f"No hand here. {approve} approves that. Or paint the hand, or Add one."
        return f"Check left or right, drag wrong points, then {approve}. Right-click hides one."
    if annotation.approved:
        return f"These keypoints are not approved yet. Check them, then press {approve}."
    return None
