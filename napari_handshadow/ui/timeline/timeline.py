"""The timeline: a row of controls over the tracks."""

from qtpy.QtCore import Qt
from qtpy.QtWidgets import (
    QDockWidget,
    QHBoxLayout,
    QLabel,
    QMainWindow,
    QProgressBar,
    QSizePolicy,
    QWidget,
)

from ...workflow.clips.clip import frames
from ...workflow.editing.session import Session
from ..editor import Editor
from ..keys import Keys
from ..panels.parts import Panel, button, choices, paragraph, plain_tip
from .player import Player
from .strip import HELP, Strip
from .tracks import StatusTrack, Track, UncertaintyTrack

#: Beside napari's own panels, its buttons are squeezed rather than the window widened.
_NARROWEST = 500
_COMMANDS = {
    "play": ("Play", "Plays every frame with its labels."),
    "worst": ("Least sure", "Goes to the frame most worth correcting. Again goes to the next."),
    "propagate": (
        "Propagate",
        "Carries the edited and approved frames to the others, or to the selected ones.",
    ),
    "mark": ("Select", "Selects from here to wherever you go or play. Again ends the range."),
    "approve_range": ("Approve range", "Approves the selected frames as they are shown."),
}


class Timeline(Panel):
    """The selected frames are ``session.clips.selection``."""

    def __init__(self, editor: Editor, keys: Keys) -> None:
        super().__init__(editor, keys)
        self.column.setContentsMargins(6, 2, 6, 2)
        self.setMinimumWidth(_NARROWEST)
        self.strip = Strip(editor)
        self.strip.tracks += [StatusTrack(), UncertaintyTrack()]
        self._player = Player(editor, self)
        self._buttons = {name: self.command_button(name, *text) for name, text in _COMMANDS.items()}
        for name in ("play", "mark"):
            self._buttons[name].setCheckable(True)
        self.clip = choices({}, "Goes to another clip.")
        self.clip.setMaximumWidth(240)
        self.clip.activated.connect(self._on_clip)
        self.place, self.message = QLabel(), paragraph()
        self.message.setWordWrap(False)
        self.progress = QProgressBar()
        self.progress.setFixedWidth(160)
        self.cancel = button("Cancel", lambda: editor.change(lambda s: s.clips.cancel()))
        #: The row of buttons, which has room for more.
        self.controls = QHBoxLayout()
        for made in self._buttons.values():
            self.controls.addWidget(made)
        self.controls.addStretch()
        self.controls.addWidget(self.clip, stretch=2)
        self.column.addLayout(self.controls)
        self.column.addWidget(self.strip)
        self.add_row(self.place, self.message, self.progress, self.cancel)
        self.message.setMinimumHeight(self.cancel.sizeHint().height() + 4)  # the canvas stays put
        self.place.setMinimumWidth(
            self.fontMetrics().horizontalAdvance("Frame 0000 of 0000, 00:00.00 ")
        )
        self.place.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)
        self._frame: QDockWidget | None = None
        self._clips: object = None
        self._panels: list[Panel] = []

    def add_track(self, track: Track) -> None:
        self.strip.tracks.append(track)

    def add_panel(self, panel: Panel, switch: QWidget) -> None:
        """It goes under the tracks, and its switch after the other buttons."""
        self.controls.insertWidget(len(self._buttons), switch)
        self.column.insertWidget(self.column.indexOf(self.strip) + 1, panel)
        self._panels.append(panel)

    def attach(self, window: QMainWindow) -> None:
        frame = self._frame = QDockWidget("Timeline", window)
        frame.setObjectName("Handshadow timeline")
        frame.setFeatures(QDockWidget.DockWidgetFeature.NoDockWidgetFeatures)
        frame.setTitleBarWidget(QWidget())
        frame.setWidget(self)
        # Under the canvas alone, so that the docks beside it keep the window's whole height.
        window.setCorner(Qt.Corner.BottomLeftCorner, Qt.DockWidgetArea.LeftDockWidgetArea)
        window.setCorner(Qt.Corner.BottomRightCorner, Qt.DockWidgetArea.RightDockWidgetArea)
        window.addDockWidget(Qt.DockWidgetArea.BottomDockWidgetArea, frame)
        frame.hide()

    def detach(self) -> None:
        if frame := self._frame:
            self._frame = None
            frame.hide()
            frame.deleteLater()

    def set_shown(self, shown: bool) -> None:
        if self._frame and self._frame.isHidden() == shown:
            self._frame.setVisible(shown)

    def show_session(self, session: Session) -> None:
        clips, job = session.clips, session.clips.job
        self._player.show_session(session)
        if clips.clip is None:
            return
        self._show_clips(session)
        self.strip.show_session(session)
        for panel in self._panels:
            panel.show_session(session)
        self._buttons["play"].setChecked(clips.is_playing)
        self._buttons["mark"].setChecked(clips.is_marking)
        self._buttons["approve_range"].setEnabled(bool(clips.selection))
        place = f"Frame {clips.number} of 0–{len(clips.clip.items) - 1}"
        if (time := session.dataset.place_in_clip(session.image.item)["time"]) is not None:
            place += "  {:.0f}:{:05.2f}".format(*divmod(time, 60))
        self.place.setText(place)
        self.progress.setVisible(job is not None)
        self.cancel.setVisible(job is not None)
        if job:
            self.progress.setMaximum(job.total)
            self.progress.setValue(job.done)
        if (text := self._message(session)) != self.message.text():
            self.message.setText(text)
            self.message.setToolTip(plain_tip(text))
        if self._frame:
            self._frame.setFixedHeight(self.sizeHint().height())

    def _message(self, session: Session) -> str:
        clips = session.clips
        if clips.job and not (clips.job.done or clips.job.is_approval):
            return "Learning from the keyframes…"
        if clips.job:
            doing = "Approving" if clips.job.is_approval else "Propagating to"
            return f"{doing} {frames(clips.job.total)}…"
        if chosen := clips.selection:
            return f"Selected {chosen[0]}–{chosen[-1]}: {frames(len(chosen))}."
        return clips.outcome or HELP

    def _show_clips(self, session: Session) -> None:
        assert session.clips.clip
        if (clips := session.dataset.clips) is not self._clips:
            self._clips, shared = clips, session.dataset.shared_folder
            self.clip.clear()
            for name, clip in clips.items():
                self.clip.addItem(clip.title.removeprefix(shared), name)
            self.clip.setVisible(len(clips) > 1)
        if self.clip.currentData() != session.clips.clip.name:
            self.clip.setCurrentIndex(self.clip.findData(session.clips.clip.name))

    def _on_clip(self) -> None:
        name = self.clip.currentData()
        self.editor.change(lambda session: session.clips.go_to(0, session.dataset.clips[name]))
