"""What to do next, what the editor is waiting for, and edits that are not saved."""

from pathlib import Path

from qtpy.QtCore import Qt, QTimer
from qtpy.QtWidgets import QFileDialog, QProgressBar

from ...labels import SHADOW
from ...project import PROJECT_SUFFIX, Concern, Conflict, Origin, Status
from ...workflow.batches.removal import NO_SHADOW_CLASS
from ...workflow.editing.session import Session
from ...workflow.warm_up import warm_up
from ..editor import Editor
from ..keys import Keys
from ..painter import Tool
from ..poses.panel import advice_on_poses
from .parts import Panel, button, paragraph

_TOOL_HINTS = {
    Tool.ERASER: "Erase a stroke, and the mask forgets it.",
    Tool.PRECISE: "Sets exactly the pixels under the brush. Scroll to zoom; hold Space to pan.",
    Tool.POLYGON: "Click each corner, and double-click the last. Undo takes one back; Esc cancels.",
    Tool.FILL: "Click an area of the mask to give all of it this class.",
}


class Guidance(Panel):
    def __init__(self, editor: Editor, keys: Keys) -> None:
        super().__init__(editor, keys)
        self.text = paragraph()
        # Always two lines, so that the buttons stay where they are.
        self.text.setMinimumHeight(2 * self.fontMetrics().lineSpacing() + 12)
        self.text.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.compiling = QProgressBar()
        self.compiling.setRange(0, 0)
        self.compiling.setFixedHeight(6)
        self.compiling.setTextVisible(False)
        self.add_row(self.text)
        self.add_row(self.compiling)
        self._poll = QTimer(self)
        self._poll.timeout.connect(editor.changed)

    def show_session(self, session: Session) -> None:
        is_compiling = warm_up().is_running
        progress = warm_up().progress if is_compiling else session.poses.progress
        done, total = progress or (0, 0)
        self.compiling.setMaximum(total)
        self.compiling.setValue(done)
        self.compiling.setVisible(is_compiling or session.poses.is_preparing)
        if is_compiling:
            self._poll.start(300)
        else:
            self._poll.stop()
        self.text.setText(self.editor.notice or self._advice(session))

    def _advice(self, session: Session) -> str:
        image = session.image
        approve = self.keys.hint("approve") or "Approve"
        if image.problem:
            return f"⚠ {image.problem}"
        if warm_up().is_running:
            return "Compiling for this computer. This happens once, and may take a minute."
        if session.clips.is_skimming:
            return "A selected gesture plays without waiting for suggested masks."
        if not image.is_editable:
            return "Looking over the clip…" if image.item.clip else "Preparing this image…"
        if image.file_has_changed:
            return "⚠ The file has changed since it was labelled. Check it and approve it again."
        if session.view.removal:
            return self._removal_advice(session)
        assert self.editor.canvas
        if hint := _TOOL_HINTS.get(self.editor.canvas.painter.tool):
            return hint
        if image.is_skip_in_conflict:
            return f"⚠ You skipped this; a colleague did not. {approve} skips it. Or see Versions."
        if image.flags and image.flags[0].concern == Concern.CONFLICT:
            return f"⚠ A colleague's labels differ. {approve} keeps yours. Or see Versions."
        if image.flags:
            return f"⚠ The model disputes the striped part. Paint it, or keep it with {approve}."
        if advice := advice_on_poses(self.editor, session, approve):
            return advice
        if image.annotation.status == Status.APPROVED:
            return "Approved. Paint to change it."
        if image.annotation.status == Status.SKIPPED:
            return f"Skipped, so it is not exported. {approve} approves this mask after all."
        if image.annotation.approved:
            return f"Changed since you approved it. Press {approve} to make this the exported mask."
        if image.annotation.origin == Origin.IMPORT and not image.annotation.has_marks:
            snap = self.keys.hint("snap") or "Snap"
            return (
                f"Imported. If it is right, press {approve}. If not, paint, or snap it with {snap}."
            )
        if image.annotation.origin == Origin.BLANK and not image.annotation.has_marks:
            return f"Pick a class and paint it. {approve} approves the mask."
        if image.item.clip and image.annotation.status == Status.EDITED:
            return f"When it is right, press {approve}: the frames around it then follow."
        if image.item.clip:
            worst = self.keys.hint("worst") or "Least sure"
            return (
                f"Paint where it is wrong, then press {approve}. {worst} finds a frame to correct."
            )
        return (
            f"Is the mask right? Press {approve}. If not, pick a class and paint where it is wrong."
        )

    def _removal_advice(self, session: Session) -> str:
        removal = session.image.removal
        if SHADOW not in session.project.labelled:
            return f"⚠ {NO_SHADOW_CLASS}"
        if removal.problem:
            return f"⚠ {removal.problem}"
        if not removal.is_current:
            return "Removing the shadow…"
        peek, back = self.keys.hint("peek") or "Peek", self.keys.hint("removal") or "Remove"
        return f"Paint any spot that still looks wrong. Hold {peek} for before; {back} goes back."


class UnsavedWork(Panel):
    def __init__(self, editor: Editor, keys: Keys) -> None:
        super().__init__(editor, keys)
        self.text = paragraph()
        self.text.setStyleSheet("background: #a4161a; color: white; padding: 6px")
        self.retry = button("Try again", lambda: editor.change(lambda s: s.history.save()))
        self.keep_mine = button(
            "Keep mine",
            lambda: editor.change(lambda session: session.history.keep_mine()),
            "The other version stays in this image's history, where Undo reaches it.",
        )
        self.add_row(self.text)
        self.add_row(self.retry, self.keep_mine, button("Save a copy…", self._save_copy))

    def show_session(self, session: Session) -> None:
        failure = session.history.failure
        self.setVisible(failure is not None)
        if failure:
            unsaved = session.history.unsaved_items
            first, *more = (item.name for item in session.dataset.items if item.id in unsaved)
            which = first + f" and {len(more)} more" * bool(more)
            self.text.setText(f"Not saved: {which}. {failure} Your work is kept in this window.")
            self.retry.setVisible(not isinstance(failure, Conflict))
            self.keep_mine.setVisible(isinstance(failure, Conflict))

    def _save_copy(self) -> None:
        suggested = str(Path.home() / f"labels-copy{PROJECT_SUFFIX}")
        if chosen := QFileDialog.getSaveFileName(self, "Go on in a copy", suggested)[0]:
            self.editor.continue_in_copy(Path(chosen.removesuffix(PROJECT_SUFFIX) + PROJECT_SUFFIX))
