"""Undoing and redoing an action that changed many items, without reading their pixels."""

from dataclasses import dataclass
from itertools import groupby
from sqlite3 import Row

from .database import Database
from .records import Annotation, Revision, Status, new_uuid
from .revisions import LABELS, STATE, Revisions, this_user, timestamp


@dataclass(frozen=True)
class _Change:
    #: None for an item that had no revision.
    before: Row | None
    after: Row
    head: Row


class Actions:
    """Items that were changed since are left alone. Each call is one transaction."""

    def __init__(self, database: Database, revisions: Revisions) -> None:
        self._database, self._revisions = database, revisions

    def undo(self, action: str) -> int:
        """Gives how many items went back."""
        with self._database.transaction():
            changes = [c for c in self._changes(action) if _is_at(c.head, c.after)]
            return self._go([(change.head, change.before) for change in changes])

    def redo(self, action: str) -> int:
        with self._database.transaction():
            changes = [c for c in self._changes(action) if _is_at(c.head, c.before)]
            return self._go([(change.head, change.after) for change in changes])

    def _changes(self, action: str) -> list[_Change]:
        rows = self._database.read(
            f"SELECT id, item, uuid, action, status, redo, {STATE} AS state FROM revisions AS r"
            " WHERE kind = ? AND item IN (SELECT item FROM revisions WHERE action = ?)"
            " ORDER BY item, id",
            *(LABELS, action),
        )
        changes = []
        for _, group in groupby(rows, lambda row: row["item"]):
            past = list(group)
            if ours := [place for place, row in enumerate(past) if row["action"] == action]:
                before = past[ours[0] - 1] if ours[0] else None
                changes.append(_Change(before, past[ours[-1]], past[-1]))
        return changes

    def _go(self, moves: list[tuple[Row, Row | None]]) -> int:
        """From each head to a copy of the other revision. A stroke's Redo stays within reach."""
        action, made = new_uuid(), (this_user(), timestamp())
        self._revisions.append(
            Revision(head["item"], Annotation(), head["uuid"], None, head["redo"], action)
            for head, target in moves
            if target is None
        )
        with self._database.transaction() as connection:
            for head, target in moves:
                if target is None:
                    continue
                copy = connection.execute(
                    "INSERT INTO revisions (uuid, parent, action, author, created, redo, undo,"
                    " item, kind, status, origin, details) SELECT ?, ?, ?, ?, ?, ?, undo,"
                    " item, kind, status, origin, details FROM revisions WHERE id = ?",
                    (new_uuid(), head["uuid"], action, *made, head["redo"], target["id"]),
                ).lastrowid
                connection.execute(
                    "INSERT INTO revision_arrays"
                    " SELECT ?, role, array FROM revision_arrays WHERE revision = ?",
                    (copy, target["id"]),
                )
                connection.execute(
                    "UPDATE items SET status = ? WHERE id = ?", (target["status"], head["item"])
                )
        return len(moves)


def _is_at(head: Row, state: Row | None) -> bool:
    return bool(head["state"] == state["state"] if state else head["status"] == Status.NEW)
