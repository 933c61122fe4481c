"""What reviewing has found out about items. Labels do not depend on any of it."""

from dataclasses import dataclass, field
from enum import StrEnum

from .database import Database
from .records import Packed


class Concern(StrEnum):
    UNCERTAINTY = "uncertainty"
    DISPUTE = "dispute"
    CONFLICT = "conflict"


@dataclass(frozen=True)
class Finding:
    item: int
    concern: Concern
    #: What it lapses with: the hash of the starting labels for an uncertainty, and of the approved
    #: ones for a dispute. For a conflict, the UUID of the colleague's revision.
    about: str
    #: From 0 to 1, and the higher the worse. A dispute of 0 says that the labels passed.
    score: float
    #: The fingerprint of the model that judged, or the colleague's name.
    judge: str = ""
    #: Not 0 where the trouble is, at any size.
    area: Packed | None = field(default=None, repr=False)


# A finding holds while the item's newest revision has the labels that it is about, and until that
# revision lists it as settled. So Undo brings it back together with the labels.
_HOLDING = """
FROM findings AS f JOIN revisions AS head
    ON head.id = (SELECT max(id) FROM revisions WHERE item = f.item AND kind = 'labels')
WHERE (f.concern = 'conflict' OR EXISTS (
    SELECT 1 FROM revision_arrays WHERE revision = head.id AND array = f.about
    AND role = CASE f.concern WHEN 'dispute' THEN 'approved' ELSE 'start' END))
AND (f.concern = 'uncertainty'
    OR f.about NOT IN (SELECT value FROM json_each(head.details, '$.settled')))
"""


class Findings:
    def __init__(self, database: Database) -> None:
        self._database = database

    def note(self, finding: Finding) -> None:
        """It replaces the item's last of that concern, though not another colleague's conflict."""
        area = finding.area
        with self._database.transaction() as connection:
            connection.execute(
                "DELETE FROM findings WHERE item = ? AND concern = ? AND (? OR judge = ?)",
                (finding.item, finding.concern, finding.concern != Concern.CONFLICT, finding.judge),
            )
            connection.execute(
                "INSERT INTO findings VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                (
                    *(finding.item, finding.concern, finding.about, finding.score, finding.judge),
                    *((*area.shape, area.data) if area else (None, None, None)),
                ),
            )

    def holding(self, concern: Concern) -> dict[int, Finding]:
        """Each item's worst, without its area."""
        rows = self._database.read(
            f"SELECT f.item, about, score, judge {_HOLDING} AND concern = ? ORDER BY score", concern
        )
        return {item: Finding(item, concern, *rest) for item, *rest in rows}

    def flagged(self, concern: Concern) -> dict[int, float]:
        """The scores of the items that wait for someone to look at them."""
        query = f"SELECT f.item, score {_HOLDING} AND concern = ? AND score > 0 ORDER BY score"
        return {row["item"]: row["score"] for row in self._database.read(query, concern)}

    def ever_noted(self, concern: Concern) -> set[tuple[int, str]]:
        """The item and the ``about`` of each finding, whether or not it is settled."""
        rows = self._database.read("SELECT item, about FROM findings WHERE concern = ?", concern)
        return {(item, about) for item, about in rows}

    def flags(self, item: int) -> list[Finding]:
        """The item's open conflicts, and then its dispute."""
        rows = self._database.read(
            f"SELECT concern, about, score, judge, height, width, area {_HOLDING}"
            " AND f.item = ? AND concern != 'uncertainty' AND score > 0 ORDER BY concern",
            item,
        )
        with self._database.interpreting():
            return [
                Finding(item, Concern(concern), about, score, judge, area and Packed((h, w), area))
                for concern, about, score, judge, h, w, area in rows
            ]
