"""Which method suggests, what it learns from, and whether that helps."""

from functools import partial
from pathlib import Path

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QFileDialog, QLabel

from ...workflow.batches.suggesting import suggest_all
from ...workflow.clips.model import methods as clip_methods
from ...workflow.editing.session import Session
from ...workflow.labelling import task_of
from ...workflow.learning.learner import trials_by_class, why_off
from ...workflow.wording import counted
from ..editor import Editor
from ..keys import Keys
from .background import KEPT, BackgroundJob, Work
from .parts import Panel, button, checkbox, choices, paragraph, plain_tip


class LearningLine(Panel):
    def __init__(self, editor: Editor, keys: Keys) -> None:
        super().__init__(editor, keys)
        self.text = paragraph()
        self.text.setWordWrap(False)  # the buttons below must not move
        self.add_row(self.text)
        self._counted: object = None
        self._keyframes = 0

    def show_session(self, session: Session) -> None:
        if session.clips.clip:
            self._show_clip(session)
            return
        learner = session.learner
        details = [learner.status, *trials_by_class(learner.learned, session.project.classes)]
        self.text.setText(learner.status)
        self.text.setToolTip("".join(map(plain_tip, details)))

    def _show_clip(self, session: Session) -> None:
        clips, state = session.clips, (session.clips.clip, session.clips.changes)
        if clips.clip and state != self._counted:
            self._counted, self._keyframes = state, len(clips.clip.keyframes)
        text = f"Learning from {counted(self._keyframes, 'keyframe')}."
        settings = session.project.settings
        if settings.clip_method != "auto" or not settings.suggestions:
            text = why_off(settings)
        elif not self._keyframes:
            text = "Frames that you edit or approve teach the clip."
        self.text.setText(text)
        self.text.setToolTip("")


class Suggesting(Panel):
    def __init__(self, editor: Editor, keys: Keys) -> None:
        super().__init__(editor, keys)
        self.method = choices({})
        self.method.textActivated.connect(self._on_method)
        self._summaries: dict[str, str] = {}
        self.deep = checkbox(
            "Deep features",
            editor.set_deep,
            "Learn with DINOv2-small, which helps most on grey hands. Turning it on downloads"
            " about 90 MB from Hugging Face, once. Needs the deep extra.",
        )
        tip = "Turns deep features on with a copy of DINOv2-small that you have. No download."
        self.details = paragraph()
        self._forget = button("Forget", self._forget_teachers, "Learn only from this project.")
        self.job = BackgroundJob(editor, keys, "Suggest for all untouched images", self._work, KEPT)
        self.job.ended.connect(lambda _: editor.change(Session.reload))
        self.add_row(self.job)
        self.add_row(QLabel("Method"), self.method)
        self.add_row(self.deep, button("From a folder…", self._pick_model, tip))
        self.add_row(button("Learn from another project…", self._pick_teacher), self._forget)
        self.add_row(self.details)

    def show_session(self, session: Session) -> None:
        from ...suggesters.methods import methods_for

        project, learner = session.project, session.learner
        summaries = {name: m.summary for name, m in methods_for(task_of(project.labelled)).items()}
        method = project.settings.method
        if session.clips.clip:
            summaries, method = clip_methods(), project.settings.clip_method
        if summaries != self._summaries:
            self._summaries = summaries
            self.method.clear()
            for place, (name, summary) in enumerate(summaries.items()):
                self.method.addItem(name)
                self.method.setItemData(place, plain_tip(summary), Qt.ItemDataRole.ToolTipRole)
        method = method if method in summaries else "auto"
        self.method.setCurrentText(method)
        self.deep.setChecked(learner.deep is not None)
        self._forget.setVisible(bool(project.settings.teachers))
        lines = [learner.problem or f"{summaries[method]}."]
        if teachers := project.teachers:
            lines.append(f"Also learning from {', '.join(map(str, teachers))}.")
        self.details.setText(" ".join(lines))

    def _work(self, session: Session) -> Work:
        return partial(suggest_all, session.dataset, session.learner.learned)

    def _on_method(self, method: str) -> None:
        def choose(session: Session) -> None:
            session.set_method(method)
            annotation = session.image.annotation
            if annotation.has_marks or not annotation.origin.follows_settings:
                self.editor.notice = "This image keeps its labels. Untouched ones use the method."

        self.editor.change(choose)

    def _pick_model(self) -> None:
        if chosen := QFileDialog.getExistingDirectory(self, "Folder that holds DINOv2-small"):
            self.editor.set_deep(True, Path(chosen))

    def _pick_teacher(self) -> None:
        if chosen := self.pick_project("Project to learn from"):
            self.editor.learn_from(chosen)

    def _forget_teachers(self) -> None:
        self.editor.change(lambda session: session.project.set_teachers([]))
