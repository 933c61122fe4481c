"""Gesture tags: named ranges of a clip's frames. Each has its own line of revisions."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from sqlite3 import Row

from .database import Conflict, Database, ProjectError
from .records import Origin, Status, new_uuid
from .revisions import this_user, timestamp

GESTURE = "gesture"
LONGEST_NAME = 80


@dataclass(frozen=True)
class Tag:
    """One state of one tag."""

    #: The items of its first and its last frame.
    first: int
    last: int
    name: str
    #: Of its first frame, as for labels.
    digest: str
    #: Whether it is a suggestion that the user accepted, or was made from nothing.
    origin: Origin = Origin.BLANK
    is_removed: bool = False
    #: The same in all its states, and in every project that it is merged into.
    id: str = field(default_factory=new_uuid)
    #: Of this state, and of the one before.
    uuid: str = field(default_factory=new_uuid)
    parent: str | None = None
    author: str = field(default_factory=this_user)
    created: str = field(default_factory=timestamp)

    @property
    def meaning(self) -> object:
        """Equal for states that say the same."""
        return None if self.is_removed else (self.first, self.last, self.name, self.digest)


def checked_name(name: str) -> str:
    """With single spaces between its words."""
    name = " ".join(name.split())
    if not name:
        raise ProjectError("Type the gesture's name first.")
    if len(name) > LONGEST_NAME or any(sign < " " or "\ud800" <= sign <= "\udfff" for sign in name):
        raise ProjectError(f"A gesture's name is plain text of at most {LONGEST_NAME} characters.")
    return name


class Tags:
    def __init__(self, database: Database) -> None:
        self._database = database

    def log(self) -> list[Tag]:
        """Every state of every tag, oldest first."""
        # By way of the index, which is far smaller than the table.
        query = "SELECT * FROM revisions WHERE id IN (SELECT id FROM revisions WHERE kind = ?)"
        return [_tag(row) for row in self._database.read(f"{query} ORDER BY id", GESTURE)]

    def newest(self) -> dict[str, Tag]:
        """By their ids, the removed ones too."""
        return {tag.id: tag for tag in self.log()}

    def standing(self) -> list[Tag]:
        return [tag for tag in self.newest().values() if not tag.is_removed]

    def append(self, tags: Iterable[Tag]) -> None:
        """Store all or none. Each must follow its tag's newest state, or `Conflict` is raised."""
        action = new_uuid()
        with self._database.transaction() as connection:
            heads = {id: tag.uuid for id, tag in self.newest().items()}
            for tag in tags:
                if tag.parent != heads.get(tag.id):
                    raise Conflict("Another program changed that tag meanwhile. Try again.")
                heads[tag.id] = tag.uuid
                status = Status.SKIPPED if tag.is_removed else Status.APPROVED
                details = {"tag": tag.id, "last": tag.last, "name": tag.name, "digest": tag.digest}
                connection.execute(
                    "INSERT INTO revisions (uuid, parent, item, kind, status, author, origin,"
                    " action, created, details) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    (
                        *(tag.uuid, tag.parent, tag.first, GESTURE, status, tag.author),
                        *(tag.origin, action, tag.created, json.dumps(details)),
                    ),
                )


def _tag(row: Row) -> Tag:
    try:
        details = json.loads(row["details"])
        id, last, digest = details["tag"], details["last"], details["digest"]
        texts = id, digest, row["uuid"], row["author"], row["created"]
        if type(last) is not int or not all(isinstance(text, str) for text in texts):
            raise TypeError
        return Tag(
            row["item"],
            last,
            checked_name(details["name"]),
            digest,
            Origin(row["origin"]),
            Status(row["status"]) != Status.APPROVED,
            id,
            **{name: row[name] for name in ("uuid", "parent", "author", "created")},
        )
    except (AttributeError, LookupError, ProjectError, TypeError, ValueError) as error:
        raise ProjectError("The stored gesture tags are damaged.") from error
