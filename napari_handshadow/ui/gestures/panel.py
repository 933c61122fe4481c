"""Under the timeline's tracks: naming, accepting and removing gestures, and how the search goes."""

from qtpy.QtCore import QStringListModel, Qt
from qtpy.QtGui import QKeySequence, QShortcut
from qtpy.QtWidgets import QCompleter, QSizePolicy

from ...project import ProjectError
from ...project.tags import LONGEST_NAME
from ...workflow.clips.playhead import SELECT_FIRST
from ...workflow.editing.session import Session
from ..editor import Editor
from ..keys import Keys
from ..panels.parts import Panel, button, paragraph, plain_tip, text_field
from ..timeline.timeline import Timeline
from .confidences import Confidences
from .network import NetworkWindow
from .tracks import BlurTrack, SuggestionTrack, TagTrack


class Gestures(Panel):
    def __init__(self, editor: Editor, keys: Keys, timeline: Timeline) -> None:
        super().__init__(editor, keys)
        self.switch = button(
            "Gestures",
            lambda: editor.change(lambda session: session.set_gestures(not session.gestures.is_on)),
            "Tags gestures, suggests more like them, and flags blurred frames.",
        )
        self.switch.setCheckable(True)
        self.name = text_field("Gesture's name", "Enter tags the selected frames with it.")
        self.name.setMaxLength(LONGEST_NAME)
        self.name.setFixedWidth(150)
        self._names = QStringListModel(self)
        completer = QCompleter(self._names, self.name)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.name.setCompleter(completer)
        self.name.returnPressed.connect(self._on_name)
        leave = QShortcut(QKeySequence("Esc"), self.name)
        leave.setContext(Qt.ShortcutContext.WidgetShortcut)
        leave.activated.connect(self.name.clearFocus)
        tip = "Accepts the suggestion, or asks for a name for the selected frames."
        self.tag = self.command_button("tag", "Tag", tip)
        self.next = self.command_button(
            "next_gesture",
            "Next",
            "Selects the next suggestion or, with none left, goes to the next clip.",
        )
        self.remove = button(
            "Remove",
            lambda: editor.change(lambda session: session.gestures.remove()),
            "Removes the tag or the suggestion.",
        )
        self.window_on_network: NetworkWindow | None = None
        network = button("Network…", self._show_network, "What has been learned from the tags.")
        self.status, self.confidences = paragraph(), Confidences()
        self.status.setWordWrap(False)
        for made in (self.tag, self.next, self.remove, network):
            made.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.add_row(self.confidences)
        self.add_row(self.name, self.tag, self.next, self.remove, network, self.status)
        self._picked: object = None

        editor.commands |= {"tag": self._tag, "next_gesture": self._next}
        for track in (BlurTrack(), TagTrack(), SuggestionTrack()):
            timeline.add_track(track)
        timeline.add_panel(self, self.switch)

    def show_session(self, session: Session) -> None:
        gestures = session.gestures
        self.switch.setChecked(gestures.is_on)
        self.setVisible(gestures.is_on)
        if not gestures.is_on:
            return
        picked = gestures.picked
        if picked != self._picked and picked and not self.name.hasFocus():
            self.name.setText(picked.name)
        self._picked = picked
        if (names := gestures.names) != self._names.stringList():
            self._names.setStringList(names)
        self.remove.setEnabled(picked is not None)
        self.confidences.show_session(session)
        if (text := self._status(session)) != self.status.text():
            self.status.setText(text)
            self.status.setToolTip(plain_tip(text))
        if self.window_on_network and self.window_on_network.isVisible():
            model = gestures.watcher.model
            self.window_on_network.show_network(model.network if model else None, names)

    def _status(self, session: Session) -> str:
        gestures, watcher, tag = session.gestures, session.gestures.watcher, self.keys.hint("tag")
        if gestures.problem:
            return f"⚠ {gestures.problem}"
        if self.name.hasFocus():
            return "Type its name, and press Enter."
        if watcher.progress:
            clip, done, total = watcher.progress
            return f"Watching the hands: {done / total:.0%} of {clip.title}"
        if (picked := gestures.picked) and picked.confidence is not None:
            return f"“{picked.name}”? {picked.confidence:.0%}. {tag or 'Tag'} accepts it."
        if watcher.is_busy:
            return "Looking for gestures…"
        if watcher.failures:
            return "⚠ {}: {}".format(*next(iter(watcher.failures.items())))
        unused = f" ⚠ Tags with no hand or a changed file: {watcher.unused}." * bool(watcher.unused)
        if not watcher.model:
            return unused.strip() or f"Select one gesture's frames, and press {tag or 'Tag'}."
        return f"Tagged here: {len(gestures.tags)}. Suggested: {len(gestures.suggestions)}.{unused}"

    def _tag(self, session: Session) -> None:
        if not session.clips.clip:
            return
        session.set_gestures(True)
        picked = session.gestures.picked
        if self.name.hasFocus():  # the button was clicked after typing
            self.name.clearFocus()
            session.gestures.tag(self.name.text())
        elif picked and not picked.tag:
            session.gestures.tag()
        elif picked or session.clips.selection:
            self.show_session(session)
            self.name.setFocus()
            self.name.selectAll()
        else:
            raise ProjectError(SELECT_FIRST)

    def _on_name(self) -> None:
        self.editor.change(lambda session: session.gestures.tag(self.name.text()))

    def _next(self, session: Session) -> None:
        gestures = session.gestures
        if not session.clips.clip or gestures.pick_next():
            return
        if gestures.watcher.is_busy:
            raise ProjectError("No gesture is suggested in this clip yet.")
        if not (gestures.is_on and gestures.go_to_next_clip()):
            raise ProjectError("No gesture is suggested in this clip.")

    def _show_network(self) -> None:
        self.window_on_network = self.window_on_network or NetworkWindow(self)
        self.window_on_network.show()
        self.window_on_network.raise_()
        self.editor.refresh()
