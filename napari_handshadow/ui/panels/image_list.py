"""The images, each with its status, and how far the work has come."""

from contextlib import suppress
from typing import Any

from qtpy.QtCore import QAbstractTableModel, QModelIndex, Qt
from qtpy.QtWidgets import QAbstractItemView, QHeaderView, QProgressBar, QSizePolicy, QTableView

from ...project import Item, Origin, ProjectError, Status
from ...workflow.editing.session import Session
from ..editor import Editor
from ..keys import Keys
from .opening import open_button
from .parts import Panel, plain_tip

_STATUS_TEXT = {
    Status.NEW: "new",
    Status.SUGGESTED: "suggested",
    Status.EDITED: "✎ edited",
    Status.APPROVED: "✓ approved",
    Status.SKIPPED: "– skipped",
}
_NO_PARENT = QModelIndex()


class _Images(QAbstractTableModel):
    """Rows are made as they come into view, so the list's length costs nothing."""

    def __init__(self) -> None:
        super().__init__()
        self.session: Session | None = None
        self.shared_folder = ""

    def rowCount(self, parent: Any = _NO_PARENT) -> int:
        return len(self.session.items) if self.session and not parent.isValid() else 0

    def columnCount(self, parent: Any = _NO_PARENT) -> int:
        return 2

    def data(self, index: Any, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if not self.session or role not in (
            Qt.ItemDataRole.DisplayRole,
            Qt.ItemDataRole.ToolTipRole,
        ):
            return None
        item = self.session.items[index.row()]
        problem = self.session.problems.get(item.id)
        if role == Qt.ItemDataRole.ToolTipRole:
            return plain_tip(f"{item.name}: {problem or item.status}")
        if index.column() == 1:
            return _status_of(self.session, item)
        name = item.name.removeprefix(self.shared_folder)
        return f"{name}\n⚠ {problem.removeprefix('The file is ')}" if problem else name


def _status_of(session: Session, item: Item) -> str:
    project = session.project
    with suppress(ProjectError):  # opening the image reports it
        if session.shown != "all" and project.findings.flags(item.id):
            return "⚠ to settle"
        if item.status == Status.SUGGESTED and project.revisions.origin(item.id) == Origin.IMPORT:
            return "imported"
    return _STATUS_TEXT[item.status]


class ImageList(Panel):
    def __init__(self, editor: Editor, keys: Keys) -> None:
        super().__init__(editor, keys)
        self.progress = QProgressBar()
        self.progress.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.add_row(open_button(self), self.progress)

        self._model = _Images()
        self._states: object = None
        self._items: object = None
        self._problem_rows: set[int] = set()
        self.table = table = QTableView()
        table.setModel(self._model)
        table.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        table.setShowGrid(False)
        table.setWordWrap(False)
        line = self._line = self.fontMetrics().height() + 4
        table.setMinimumHeight(3 * line)
        table.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        rows, columns = table.verticalHeader(), table.horizontalHeader()
        assert rows is not None and columns is not None  # in PyQt an empty header is false
        rows.hide()
        rows.setMinimumSectionSize(line)
        rows.setDefaultSectionSize(line)
        columns.hide()
        columns.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        widest = max(map(self.fontMetrics().horizontalAdvance, _STATUS_TEXT.values()))
        table.setColumnWidth(1, widest + 20)
        table.clicked.connect(self._on_click)
        self.column.addWidget(table, stretch=1)

    def show_session(self, session: Session) -> None:
        model, table = self._model, self.table
        if session.items is not self._items:
            model.beginResetModel()
            model.session, self._items, self._states = session, session.items, None
            model.shared_folder = session.dataset.shared_folder
            self._problem_rows = set()
            table.clearSpans()
            model.endResetModel()
            self.progress.setToolTip(plain_tip(f"Every edit is saved in {session.project.path}"))
        if table.currentIndex().row() != session.index:
            table.scrollTo(model.index(min(session.index + 1, len(session.items) - 1), 0))
            table.selectRow(session.index)
        # Stepping through a long clip changes nothing, and must not have its frames counted.
        place = session.clips.changes if session.clips.clip else session.index
        image = session.image
        states = place, image.item.status, len(image.flags), dict(session.problems), session.reloads
        if states == self._states:
            return
        self._states = states
        approved, skipped = session.count(Status.APPROVED), session.count(Status.SKIPPED)
        total = len(session.dataset.items)
        self.progress.setMaximum(total)
        self.progress.setValue(approved + skipped)
        remark = f", {skipped} skipped" * bool(skipped)
        if session.shown != "all":
            remark = f"; listing {len(session.items)}"
        self.progress.setFormat(f"{approved} of {total} approved{remark}")
        self._make_room_for_reasons(session)
        model.dataChanged.emit(model.index(0, 0), model.index(len(session.items) - 1, 1))

    def resizeEvent(self, _: Any) -> None:
        self.table.scrollTo(self.table.currentIndex())  # an opened drawer may have covered it

    def _make_room_for_reasons(self, session: Session) -> None:
        table = self.table
        rows = {row for row in map(session.place_of, session.problems) if row is not None}
        if rows == self._problem_rows:
            return
        table.clearSpans()
        for row in rows | self._problem_rows:
            table.setRowHeight(row, self._line * (1 + (row in rows)))
        for row in rows:
            table.setSpan(row, 0, 1, 2)
        self._problem_rows = rows

    def _on_click(self, index: QModelIndex) -> None:
        self.editor.change(lambda session: session.go_to(index.row()))
