"""The files that a project knows, and what is needed to recognise one under another name."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from .checks import stays_inside
from .database import Database, ProjectError
from .records import Origin, Status


class Source(NamedTuple):
    id: int
    path: str
    #: In bytes, of the file that its labels were made on.
    size: int
    #: The size and times of the file that was last seen at ``path``.
    stamp: str | None
    #: That file's, if it had to be read and is not known to be the labelled one.
    digest: str | None


class Mark(NamedTuple):
    """A labelled frame, by which a source's file is recognised."""

    frame: int
    digest: str
    #: Whether the labels are more than a suggestion.
    is_work: bool


class Sources:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Source]:
        rows = self._database.read("SELECT id, path, size, stamp, digest FROM sources")
        for row in rows:
            self.check_path(row["path"])
        return list(map(Source._make, rows))

    def check_path(self, path: object) -> None:
        if not (isinstance(path, str) and stays_inside(path)):
            raise ProjectError(f"{self._database.path} names a file outside its folder: {path!r}")

    def with_labels(self) -> set[int]:
        query = "SELECT DISTINCT source FROM items WHERE id IN (SELECT item FROM revisions)"
        return {id for (id,) in self._database.read(query)}

    def mark(self, source: int) -> Mark | None:
        """From its latest work, which may be a tag, or else from its latest suggestion."""
        rows = self._database.read(
            "SELECT frame, CAST(json_extract(details, '$.digest') AS TEXT) AS digest,"
            " r.status NOT IN (?, ?) OR origin NOT IN (?, ?) OR coalesce(undo, redo) IS NOT NULL"
            " AS is_work FROM items JOIN revisions AS r"
            " ON r.id IN (SELECT max(id) FROM revisions WHERE item = items.id GROUP BY kind)"
            " WHERE source = ? AND digest IS NOT NULL ORDER BY is_work DESC, r.id DESC LIMIT 1",
            *(Status.NEW, Status.SUGGESTED, Origin.SUGGESTION, Origin.BLANK, source),
        )
        return Mark._make(rows[0]) if rows else None

    def update(self, sources: Sequence[Source]) -> None:
        """They may take each other's paths."""
        with self._database.transaction() as connection:
            connection.executemany(
                "UPDATE sources SET path = '/' || id WHERE id = ? AND path != ?",
                [(source.id, source.path) for source in sources],
            )
            connection.executemany(
                "UPDATE sources SET path = :path, size = :size, stamp = :stamp, digest = :digest"
                " WHERE id = :id",
                [source._asdict() for source in sources],
            )

    def add(self, files: Collection[Source]) -> None:
        """Give each an item, unless its path is known. Their ids are not used."""
        if not files:
            return
        with self._database.transaction() as connection:
            connection.executemany(
                "INSERT OR IGNORE INTO sources (path, size, stamp, digest) VALUES (?, ?, ?, ?)",
                [file[1:] for file in files],
            )
            connection.execute("INSERT OR IGNORE INTO items (source) SELECT id FROM sources")

    def add_video(self, path: str, frames: int) -> None:
        """Give each of its frames an item, unless they have one."""
        query = "SELECT count(*), is_video FROM items JOIN sources ON sources.id = source"
        known, is_video = self._database.read(f"{query} WHERE path = ?", path)[0]
        if is_video and known >= frames:
            return
        with self._database.transaction() as connection:
            (source,) = connection.execute(
                "UPDATE sources SET is_video = 1 WHERE path = ? RETURNING id", (path,)
            ).fetchall()[0]
            connection.executemany(
                "INSERT OR IGNORE INTO items (source, frame) VALUES (?, ?)",
                ((source, frame) for frame in range(frames)),
            )
