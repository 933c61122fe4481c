"""A window of thumbnails, which are drawn in the background."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any

from qtpy.QtCore import QSize, Qt, Signal
from qtpy.QtGui import QIcon, QImage, QPixmap
from qtpy.QtWidgets import (
    QDialog,
    QGridLayout,
    QHBoxLayout,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from ...parallel import cores
from ...project import ProjectError
from ...workflow.batches.batch import Done, Job, attempt
from ...workflow.clips.model import Models
from ...workflow.editing.jobs import Lane
from ...workflow.editing.session import Session
from ...workflow.labelling import Recipe
from ...workflow.review.proofs import Proof, proof_of
from ...workflow.warm_up import warm_up
from ..editor import Editor
from .parts import Scroller, literal, paragraph, plain_tip

#: A proof, or why there is none.
Drawing = Future[Done[Proof] | str]
FRAME = 14
_STYLE = """
QToolButton { border: 3px solid transparent; padding: 0; margin: 2px; background: transparent }
QToolButton:checked { border-color: #00c38a }
QToolButton[crossed="true"]:!checked:enabled { background: #a4161a; color: white }
"""


class Tile(QToolButton):
    opened = Signal()

    def __init__(
        self, caption: str, size: tuple[int, int], drawing: Drawing, *, crossed: bool = False
    ) -> None:
        """With ``crossed``, it stands out while it is not ticked."""
        super().__init__()
        self.setProperty("crossed", crossed)
        #: What is on screen. None until it is, and for an image that cannot be shown.
        self.proof: Proof | None = None
        self.is_drawn = False
        self._caption, self._drawing = caption, drawing
        self.setCheckable(True)
        self.setEnabled(False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setStyleSheet(_STYLE)
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        self.setIconSize(QSize(*size))
        self.setFixedSize(size[0] + FRAME, size[1] + FRAME + self.fontMetrics().height() + 6)
        self.setToolTip(plain_tip(caption))
        self.toggled.connect(self._show_caption)
        self._show_caption()

    def collect(self) -> bool:
        """True if the picture has just arrived."""
        if self.is_drawn or not self._drawing.done() or self._drawing.cancelled():
            return False
        self.is_drawn, outcome = True, self._drawing.result()
        if isinstance(outcome, str):
            reason = paragraph(f"⚠ {outcome}")
            QVBoxLayout(self).addWidget(reason, alignment=Qt.AlignmentFlag.AlignTop)
            return False
        self.proof = outcome.result
        pixels = self.proof.picture
        height, width, _ = pixels.shape
        image = QImage(pixels.data, width, height, 3 * width, QImage.Format.Format_RGB888)
        self.setIcon(QIcon(QPixmap.fromImage(image)))
        self.setEnabled(True)
        self._show_caption()
        return True

    def mouseDoubleClickEvent(self, event: Any) -> None:
        self.opened.emit()

    def _show_caption(self) -> None:
        is_crossed = self.property("crossed") and self.proof
        text = ("✓ " if self.isChecked() else "✗ " if is_crossed else "") + self._caption
        room = self.width() - 2 * FRAME
        self.setText(
            literal(self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, room))
        )


class TileWindow(QDialog):
    """It keeps the editor waiting, so that no label changes behind a thumbnail."""

    _woken = Signal()

    def __init__(self, parent: QWidget, editor: Editor, session: Session, title: str) -> None:
        super().__init__(parent)
        self.editor, self.session = editor, session
        self.tiles: list[Tile] = []
        self.setWindowTitle(title)
        self.setWindowModality(Qt.WindowModality.WindowModal)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        holder, scroller = QWidget(), Scroller()
        self._grid = QGridLayout(holder)
        self._grid.setSpacing(0)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setAlignment(Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignHCenter)
        scroller.hold(holder)
        self.message = paragraph()
        self.footer = QHBoxLayout()
        self.footer.addWidget(self.message, stretch=1)
        column = QVBoxLayout(self)
        column.addWidget(scroller, stretch=1)
        column.addLayout(self.footer)
        self._models = Models(session.project.path, session.dataset.clips)
        self._lane = Lane(self._woken.emit, threads=cores())
        self._woken.connect(self._collect, Qt.ConnectionType.QueuedConnection)
        self.finished.connect(self.shut_down)

    def shut_down(self) -> None:
        self._lane.close()

    def draw(self, job: Job, size: tuple[int, int]) -> Drawing:
        project = self.session.project
        recipe = Recipe.of(project, self.session.learner.learned)
        work = partial(
            _proof,
            settings=project.settings,
            recipe=recipe,
            classes=project.classes,
            size=size,
            models=self._models,
        )
        return self._lane.submit(partial(attempt, work, job))

    def show_tiles(self, tiles: list[Tile], columns: int) -> None:
        for old in self.tiles:
            self._grid.removeWidget(old)
            old.hide()
            old.deleteLater()
        self.tiles = tiles
        for place, tile in enumerate(tiles):
            self._grid.addWidget(tile, *divmod(place, columns))
        self._collect()

    def on_drawn(self, tiles: list[Tile]) -> None:
        """These have just got their pictures."""

    def attempted(self, action: Callable[[], object]) -> bool:
        """Change the project, and show it in the editor. A failure is told here."""
        try:
            self.session.history.save_or_raise()
            action()
            self.session.reload()
        except ProjectError as error:
            self.message.setText(f"⚠ {error}")
            return False
        self.editor.refresh()
        return True

    def _collect(self) -> None:
        self.on_drawn([tile for tile in self.tiles if tile.collect()])


def _proof(job: Job, **how: Any) -> Proof:
    warm_up().wait()
    return proof_of(job, **how)
