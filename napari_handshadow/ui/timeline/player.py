"""Playing a clip with its labels. No frame is dropped, as the user is checking them."""

from time import monotonic

from qtpy.QtCore import QObject, Qt

from ...workflow.editing.session import Session
from ..editor import Editor
from ..timers import countdown

#: Playing that has fallen further behind than this does not hurry to catch up.
_SLACK_SECONDS = 0.05


class Player(QObject):
    def __init__(self, editor: Editor, parent: QObject) -> None:
        super().__init__(parent)
        self._editor = editor
        #: When the open frame was due.
        self._due = 0.0
        self._timer = countdown(self, 0, lambda: editor.change(self._step))
        self._timer.setTimerType(Qt.TimerType.PreciseTimer)

    def show_session(self, session: Session) -> None:
        clips, image, canvas = session.clips, session.image, self._editor.canvas
        if not (clips.is_playing and canvas):
            self._timer.stop()
            return
        if clips.is_skimming:
            is_due = canvas.shows(image)
        else:  # a step to a frame that is not ready would draw the window twice
            is_due = canvas.shows_all_of(image) and not session.is_preparing_next
        if not self._timer.isActive() and (image.problem or is_due):
            now = monotonic()
            self._due = max(self._due + clips.seconds_to_next(), now - _SLACK_SECONDS)
            self._timer.start(max(1, round(1000 * (self._due - now))))

    def _step(self, session: Session) -> None:
        session.clips.play_on()
