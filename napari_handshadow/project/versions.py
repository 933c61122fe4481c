"""The log of edits as reviewing reads it: earlier approvals, and colleagues' versions."""

from dataclasses import dataclass

from .database import Database
from .records import Revision, Status
from .revisions import LABELS, Revisions, insert

#: The kind of a colleague's revision that is kept beside an item's own, and is never its state.
_SET_ASIDE = "colleague"
#: The same, where it equalled ours. It is kept so that a later merge knows it.
_AGREED = "agreed"
#: What the action begins with when many images are approved at once.
TOGETHER = "together:"


@dataclass(frozen=True)
class Version:
    revision: Revision
    author: str
    #: In ISO 8601.
    created: str
    is_set_aside: bool


class Versions:
    def __init__(self, database: Database, revisions: Revisions) -> None:
        self._database, self._revisions = database, revisions

    def of(self, item: int) -> list[Version]:
        """Oldest first: each different approval, and what merges set aside."""
        rows = self._database.read(
            "SELECT uuid, min(id) AS first FROM revisions"
            " LEFT JOIN revision_arrays ON revision = id AND role = 'approved'"
            " WHERE item = ? AND (kind = ? OR kind = ? AND array IS NOT NULL)"
            " GROUP BY CASE kind WHEN ? THEN uuid"
            "  ELSE array || json_extract(details, '$.approved_classes', '$.approved_poses') END"
            " ORDER BY first",
            *(item, _SET_ASIDE, LABELS, _SET_ASIDE),
        )
        return [version for uuid, _ in rows if (version := self.get(uuid))]

    def get(self, uuid: str) -> Version | None:
        rows = self._database.read(
            "SELECT author, created, kind FROM revisions WHERE uuid = ?", uuid
        )
        if not (rows and (revision := self._revisions.get(uuid))):
            return None
        author, created, kind = rows[0]
        return Version(revision, author, created, kind != LABELS)

    def take_in(self, version: Version, *, agreed: bool = False) -> None:
        """Store another project's version under its own UUID, author and time."""
        kind = _AGREED if agreed else _SET_ASIDE if version.is_set_aside else LABELS
        with self._database.transaction() as connection:
            insert(connection, version.revision, kind, version.author, version.created)

    def last_approved_together(self) -> list[int]:
        """The items, unchanged since, of the latest action that approved many and still stands."""
        rows = self._database.read(
            "WITH heads AS (SELECT id, item, action FROM revisions AS r WHERE status = ?"
            "  AND action LIKE ? || '%' AND id = (SELECT max(id) FROM revisions"
            "   WHERE item = r.item AND kind = ?))"
            " SELECT item FROM heads"
            " WHERE action = (SELECT action FROM heads ORDER BY id DESC LIMIT 1)",
            *(Status.APPROVED, TOGETHER, LABELS),
        )
        return [item for (item,) in rows]
