"""The open image's labels beside its earlier approvals and colleagues' versions."""

from dataclasses import replace
from functools import partial

from qtpy.QtWidgets import QButtonGroup, QWidget

from ...project import Revision
from ...workflow.batches.batch import Job
from ...workflow.editing.session import Session
from ...workflow.review.versions import describe, restore, state_of
from ..editor import Editor
from .parts import button
from .review_tiles import FRAME, Tile, TileWindow

_MOST_COLUMNS = 3


class Versions(TileWindow):
    def __init__(self, parent: QWidget, editor: Editor, session: Session, head: Revision) -> None:
        super().__init__(parent, editor, session, "Versions of this image")
        item, now = session.image.item, head.annotation
        others = [
            version
            for version in reversed(session.project.versions.of(item.id))
            if replace(state_of(version), settled=now.settled) != now
        ]
        self._versions = [None, *others]
        room, columns = parent.window().size() * 0.9, min(len(self._versions), _MOST_COLUMNS)
        width = min(room.width() // max(columns, 2) - 3 * FRAME, room.height() * 4 // 3 - 150)
        size = width, width * 3 // 4

        def tile(caption: str, revision: Revision) -> Tile:
            return Tile(
                caption, size, self.draw(Job(item, session.dataset.path_of(item), revision), size)
            )

        tiles = [tile(f"In use: {now.status}", head)]
        tiles += [tile(describe(v, now), Revision(item.id, state_of(v))) for v in others]
        self._group = QButtonGroup(self)
        for place, made in enumerate(tiles):
            self._group.addButton(made, place)
        tiles[0].setChecked(True)
        self.use = button("Use the ticked one", self._use)
        self.footer.addWidget(button("Cancel", self.reject))
        self.footer.addWidget(self.use)
        self.use.setDefault(True)
        self.message.setText("The others stay here, and Undo takes your choice back.")
        rows = -(-len(tiles) // columns)
        self.resize(
            columns * (width + FRAME) + 5 * FRAME, min(rows * tiles[0].height() + 70, room.height())
        )
        self.show_tiles(tiles, columns)

    def _use(self) -> None:
        version = self._versions[self._group.checkedId()]
        if self.attempted(partial(restore, self.session.project, self.session.image.item, version)):
            self.accept()
