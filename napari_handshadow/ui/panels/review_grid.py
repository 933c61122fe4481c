"""Approving a page of thumbnails at a time."""

from dataclasses import dataclass, field
from functools import partial

from qtpy.QtGui import QKeySequence
from qtpy.QtWidgets import QWidget

from ...project import Item, Status
from ...workflow.batches.batch import Batch, images
from ...workflow.editing.session import Session
from ...workflow.review import proofs
from ..editor import Editor
from ..timers import countdown
from .parts import button
from .review_tiles import FRAME, Drawing, Tile, TileWindow

_SIZE = 240, 176
#: A page that has been complete for less than this cannot have been seen.
_SEEN_AFTER_MS = 400
_ROOM_FOR_BUTTONS = 70
_ADVICE = "Click the wrong ones to untick them. Double-click one to correct it."


@dataclass
class Bookmark:
    """What a grid leaves for the next, as correcting one image closes it."""

    unticked: set[int] = field(default_factory=set)
    #: The first item of the page that was open.
    item: int | None = None


class Grid(TileWindow):
    def __init__(
        self, parent: QWidget, editor: Editor, session: Session, items: list[Item], mark: Bookmark
    ) -> None:
        super().__init__(parent, editor, session, "Approve many at once")
        self._items, self._first = items, 0
        self._drawings: dict[int, Drawing] = {}
        #: The ticks on the pages that were left, by item.
        self._ticks = dict.fromkeys(mark.unticked, False)
        self.finished.connect(partial(self._leave, mark))
        self._done = ""
        self.back = button("Back", partial(self._turn, -1))
        self.onward = button("Next", partial(self._turn, 1), "Approves nothing.")
        self.none = button("Untick all", self._tick_all)
        self.undo = button("Undo", self._undo, "Takes back the latest approval of many at once.")
        self.approve = button("Approve", self._approve, "Approves just what the ticked ones show.")
        for made, key in (
            (self.back, "Left"),
            (self.onward, "Right"),
            (self.none, ""),
            (self.undo, "Ctrl+Z"),
            (self.approve, "Return; Enter"),
        ):
            made.setAutoDefault(False)
            self.footer.addWidget(made)
            if key:
                action = self.addAction(key)
                action.setShortcuts(QKeySequence.listFromString(key))
                action.setAutoRepeat(False)
                action.triggered.connect(made.click)
        self._is_seen = False
        self._dwell = countdown(self, _SEEN_AFTER_MS, self._on_seen)

        # A page is what fits the window, so that nothing is approved out of sight.
        room = parent.window().size() * 0.96
        across = _SIZE[0] + FRAME
        down = _SIZE[1] + FRAME + self.fontMetrics().height() + 6
        self._columns = max(1, (room.width() - 2 * FRAME) // across)
        rows = max(1, (room.height() - _ROOM_FOR_BUTTONS) // down)
        self._per_page = self._columns * rows
        left_at = session.place_of(mark.item or 0) or 0
        before = sum((session.place_of(item.id) or 0) < left_at for item in items)
        self._first = before if before < len(items) else 0
        self.setFixedSize(self._columns * across + 3 * FRAME, rows * down + _ROOM_FOR_BUTTONS)
        self._show_page()

    def on_drawn(self, tiles: list[Tile]) -> None:
        for tile in tiles:
            assert tile.proof
            # A skip was a decision, and a flag asks for one.
            item, findings = tile.proof.item, self.session.project.findings
            is_plain = item.status != Status.SKIPPED and not findings.flags(item.id)
            tile.setChecked(self._ticks.get(item.id, is_plain))
        if all(tile.is_drawn for tile in self.tiles) and not (
            self._is_seen or self._dwell.isActive()
        ):
            self._dwell.start()
        self._show_state()

    def _show_page(self) -> None:
        session, first, count = self.session, self._first, self._per_page
        self._note_ticks()
        wanted = self._items[first : first + 2 * count]  # the next page is drawn ahead
        for id in self._drawings.keys() - {item.id for item in wanted}:
            self._drawings.pop(id).cancel()
        for job in Batch(session.project).jobs([i for i in wanted if i.id not in self._drawings]):
            self._drawings[job.item.id] = self.draw(job, _SIZE)
        shared, tiles = session.dataset.shared_folder, []
        for item in (item for item in wanted[:count] if item.id in self._drawings):
            caption = item.name.removeprefix(shared) + f" ({item.status})" * item.status.is_finished
            tiles.append(tile := Tile(caption, _SIZE, self._drawings[item.id], crossed=True))
            tile.toggled.connect(self._show_state)
            tile.opened.connect(partial(self._open, item))
        self._is_seen = False
        self._dwell.stop()
        self.undo.setEnabled(bool(session.project.versions.last_approved_together()))
        self.show_tiles(tiles, self._columns)

    def _note_ticks(self) -> None:
        self._ticks |= {tile.proof.item.id: tile.isChecked() for tile in self.tiles if tile.proof}

    def _leave(self, mark: Bookmark, _: int) -> None:
        self._note_ticks()
        mark.unticked = {id for id, is_ticked in self._ticks.items() if not is_ticked}
        mark.item = self._items[self._first].id

    def _show_state(self) -> None:
        ticked, total = sum(tile.isChecked() for tile in self.tiles), len(self._items)
        last = min(self._first + self._per_page, total)
        self.approve.setText(f"Approve {ticked} (Enter)")
        self.approve.setEnabled(self._is_seen and ticked > 0)
        self.none.setText("Untick all" if ticked else "Tick all")
        self.back.setEnabled(self._first > 0)
        self.onward.setEnabled(last < total)
        self.message.setText(f"{self._first + 1}–{last} of {total}. {self._done or _ADVICE}")

    def _on_seen(self) -> None:
        self._is_seen = True
        self._show_state()

    def _turn(self, pages: int) -> None:
        self._first, self._done = max(0, self._first + pages * self._per_page), ""
        self._show_page()

    def _tick_all(self) -> None:
        on = not any(tile.isChecked() for tile in self.tiles)
        for tile in self.tiles:
            tile.setChecked(on and tile.proof is not None)

    def _approve(self) -> None:
        shown = [tile.proof for tile in self.tiles if tile.proof and tile.isChecked()]

        def approve() -> None:
            summary = proofs.approve(self.session.project, shown)
            self._done = " ".join([str(summary), *set(summary.failures.values())])
            if summary.items:
                self.session.undo_instead = partial(proofs.undo_approving, self.session.project)

        if not self.attempted(approve):
            return
        if self._first + self._per_page < len(self._items):
            self._first += self._per_page
            self._show_page()
        else:
            self.editor.notice = f"{self._done} Undo takes that back."
            self.editor.changed.emit()
            self.accept()

    def _undo(self) -> None:
        ids: list[int] = []
        if self.attempted(lambda: ids.extend(proofs.undo_approving(self.session.project))):
            self.session.undo_instead = None
            place = next((n for n, item in enumerate(self._items) if item.id in ids), self._first)
            self._first = place - place % self._per_page
            self._done = f"Took back the approval of {images(len(ids))}."
            for id in ids:
                self._drawings.pop(id, None)
            self._show_page()

    def _open(self, item: Item) -> None:
        self.editor.change(lambda session: session.go_to(session.place_of(item.id) or 0))
        self.accept()
