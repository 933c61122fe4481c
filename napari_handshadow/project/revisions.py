"""The append-only log of edits."""

import getpass
import json
import sqlite3
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import cache

from ..labels import LAST_CLASS, LIT
from ..limits import size_fault
from .checks import check_fields
from .database import Conflict, DamagedLabels, Database
from .poses import read_poses
from .records import Annotation, Approval, Origin, Packed, Revision, Status, with_tuples

LABELS = "labels"
_ARRAYS = ("start", "confidence", "strokes", "pins", "approved", "flaws")
_POSES = ("poses", "approved_poses")
_DETAILS = (
    "digest",
    "classes",
    "bandwidth",
    "choice",
    "method",
    "model",
    "stroke_count",
    "uncertainty",
    "approved_classes",
    "approved_method",
    "weights",
    "settled",
    *_POSES,
)
_NEWEST = "FROM revisions WHERE item = ? AND kind = ? ORDER BY id DESC LIMIT 1"
_NEW_ARRAY = "(excluded.height, excluded.width, excluded.data)"
#: Equal for revisions ``r`` that have the same annotation.
STATE = """r.status || r.origin || r.details
    || coalesce((SELECT group_concat(role || array)
        FROM revision_arrays WHERE revision = r.id), '')"""
DRAFTS_KEPT = 200


class Revisions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def head(self, item: int) -> Revision | None:
        rows = self._database.read(
            "SELECT items.status AS listed, r.* FROM items LEFT JOIN revisions AS r"
            f" ON r.id = (SELECT id {_NEWEST}) WHERE items.id = ?",
            *(item, LABELS, item),
        )
        if not rows:
            return None
        if rows[0]["listed"] != (rows[0]["status"] or Status.NEW):  # a damaged index hides it
            raise DamagedLabels
        return self._revision(rows[0]) if rows[0]["id"] else None

    def get(self, uuid: str) -> Revision | None:
        return self._first("SELECT * FROM revisions WHERE uuid = ?", uuid)

    def imported(self, item: int) -> Revision | None:
        """The item's latest revision that starts from an imported mask."""
        query = "SELECT * FROM revisions WHERE item = ? AND kind = ? AND origin = ?"
        return self._first(f"{query} ORDER BY id DESC LIMIT 1", item, LABELS, Origin.IMPORT)

    def origin(self, item: int) -> str | None:
        """Of its newest revision, without reading the pixels."""
        rows = self._database.read(f"SELECT origin {_NEWEST}", item, LABELS)
        return rows[0]["origin"] if rows else None

    def beginnings(self) -> dict[int, tuple[int | None, Origin]]:
        """By item: the rank of its first approval, and what its labels last started from."""
        rows = self._database.read(
            "SELECT item, min(id) FILTER (WHERE status = ?), coalesce((SELECT origin FROM revisions"
            "  WHERE item = r.item AND kind = r.kind AND origin IN (?, ?, ?)"
            "  ORDER BY id DESC LIMIT 1), origin) FROM revisions AS r WHERE kind = ? GROUP BY item",
            *(Status.APPROVED, Origin.SUGGESTION, Origin.BLANK, Origin.IMPORT, LABELS),
        )
        with self._database.interpreting():
            return {item: (rank, Origin(origin)) for item, rank, origin in rows}

    def approvals(self) -> list[Approval]:
        """One for each item that has approved labels now, the most recently changed first."""
        rows = self._database.read(
            "SELECT item, json_extract(details, '$.digest'), array,"
            " json_extract(details, '$.approved_classes')"
            " FROM revisions JOIN revision_arrays ON revision = id AND role = 'approved'"
            " WHERE id IN (SELECT max(id) FROM revisions WHERE kind = ? GROUP BY item)"
            " ORDER BY id DESC",
            LABELS,
        )
        with self._database.interpreting():
            return [
                Approval(id, digest, hash, tuple(json.loads(ids))) for id, digest, hash, ids in rows
            ]

    def uncertainties(self) -> dict[int, float]:
        """Of the frames' stored suggestions that nobody has corrected, by item."""
        rows = self._database.read(
            "SELECT item, json_extract(details, '$.uncertainty') AS score FROM revisions"
            " WHERE id IN (SELECT max(id) FROM revisions WHERE kind = ? GROUP BY item)"
            " AND status = ? AND score IS NOT NULL",
            *(LABELS, Status.SUGGESTED),
        )
        return {row["item"]: row["score"] for row in rows}

    def corrections(self) -> dict[int, tuple[str | None, str]]:
        """By edited or approved item: its photo's digest, and text that changes with its labels."""
        rows = self._database.read(
            f"SELECT r.item, json_extract(details, '$.digest'), {STATE} FROM items JOIN revisions"
            " AS r ON r.id = (SELECT max(id) FROM revisions WHERE item = items.id AND kind = ?)"
            " WHERE items.status IN (?, ?)",
            *(LABELS, Status.EDITED, Status.APPROVED),
        )
        return {item: (digest, state) for item, digest, state in rows}

    def append(self, revisions: Iterable[Revision]) -> None:
        """Store all or none. Each must follow its item's newest, or `Conflict` is raised."""
        now = timestamp()
        with self._database.transaction() as connection:
            for revision in revisions:
                head = connection.execute(f"SELECT uuid {_NEWEST}", (revision.item, LABELS))
                if revision.parent != next((row["uuid"] for row in head), None):
                    raise Conflict("Another program or job changed its labels meanwhile.")
                insert(connection, revision, LABELS, this_user(), now)

    def compact(self, items: Iterable[int], keep: int = DRAFTS_KEPT) -> None:
        """Forget all but each item's newest drafts, and replaced suggestions that no step reaches.

        Approvals and starting points stay.
        """
        items = list(items)
        with self._database.transaction() as connection:
            # Only these may go. Any other that seems unused has lost its revision to damage.
            arrays = {
                row["array"]
                for item in items
                for row in connection.execute(
                    "SELECT array FROM revisions JOIN revision_arrays ON revision = id"
                    " WHERE item = ?",
                    (item,),
                )
            }
            replaced = connection.executemany(
                "DELETE FROM revisions AS old WHERE item = ? AND kind = ? AND status = ?"
                " AND origin = ? AND id < (SELECT max(id) FROM revisions"
                "  WHERE item = old.item AND kind = old.kind)"
                " AND NOT EXISTS (SELECT 1 FROM revisions"
                "  WHERE item = old.item AND old.uuid IN (undo, redo))",
                [(item, LABELS, Status.SUGGESTED, Origin.SUGGESTION) for item in items],
            )
            removed = connection.executemany(
                "DELETE FROM revisions WHERE id IN (SELECT id FROM revisions"
                " WHERE item = ? AND kind = ? AND status = ? ORDER BY id DESC LIMIT -1 OFFSET ?)",
                [(item, LABELS, Status.EDITED, keep) for item in items],
            )
            if replaced.rowcount > 0 or removed.rowcount > 0:
                connection.executemany(
                    "DELETE FROM arrays WHERE hash = ?"
                    " AND NOT EXISTS (SELECT 1 FROM revision_arrays WHERE array = hash)",
                    zip(arrays),
                )

    def _first(self, query: str, *values: object) -> Revision | None:
        rows = self._database.read(query, *values)
        return self._revision(rows[0]) if rows else None

    def _revision(self, row: sqlite3.Row) -> Revision:
        arrays = self._database.read(
            "SELECT * FROM revision_arrays LEFT JOIN arrays ON hash = array WHERE revision = ?",
            row["id"],
        )
        try:
            fields = with_tuples(json.loads(row["details"]))
            fields |= {name: read_poses(fields.get(name)) for name in _POSES}
            fields |= {a["role"]: Packed((a["height"], a["width"]), a["data"]) for a in arrays}
            annotation = Annotation(Status(row["status"]), Origin(row["origin"]), **fields)
            _check_annotation(annotation)
            if any(fields[a["role"]].hash != a["hash"] for a in arrays):
                raise ValueError("the pixels have changed")
        except (AttributeError, TypeError, ValueError) as error:
            raise DamagedLabels from error
        links = {name: row[name] for name in ("parent", "undo", "redo", "action", "uuid")}
        return Revision(row["item"], annotation, **links)


def _check_annotation(annotation: Annotation) -> None:
    check_fields(annotation)
    if not all(LIT <= id <= LAST_CLASS for id in annotation.classes + annotation.approved_classes):
        raise ValueError("a class has no valid id")
    arrays = filter(None, (getattr(annotation, role) for role in _ARRAYS))
    if any(size_fault(*packed.shape) for packed in arrays):
        raise ValueError("its pixels are past the limits")
    if annotation.approved_classes and not annotation.approved:
        raise ValueError("an approval has lost its pixels")


def insert(
    connection: sqlite3.Connection, revision: Revision, kind: str, author: str, created: str
) -> None:
    annotation = revision.annotation
    row = {
        **{name: getattr(revision, name) for name in ("uuid", "parent", "item", "action")},
        "undo": revision.undo,
        "redo": revision.redo,
        "kind": kind,
        "status": annotation.status,
        "origin": annotation.origin,
        "author": author,
        "created": created,
        "details": json.dumps({name: getattr(annotation, name) for name in _DETAILS}, default=vars),
    }
    id = connection.execute(
        f"INSERT INTO revisions ({', '.join(row)}) VALUES (:{', :'.join(row)})", row
    ).lastrowid
    for role in _ARRAYS:
        if packed := getattr(annotation, role):
            hash = packed.hash
            connection.execute(
                # The same pixels may be there already, but damaged.
                "INSERT INTO arrays VALUES (?, ?, ?, ?) ON CONFLICT (hash) DO UPDATE"
                f" SET (height, width, data) = {_NEW_ARRAY}"
                f" WHERE (height, width, data) IS NOT {_NEW_ARRAY}",
                (hash, *packed.shape, packed.data),
            )
            connection.execute("INSERT INTO revision_arrays VALUES (?, ?, ?)", (id, role, hash))
    if kind != LABELS:
        return
    connection.execute(
        "UPDATE items SET status = ? WHERE id = ?", (annotation.status, revision.item)
    )


def timestamp() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


@cache
def this_user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return ""
