"""An open project."""

import json
import os
import posixpath
from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict, astuple, replace
from pathlib import Path, PurePath
from typing import Any, Self

from .actions import Actions
from .classes import LabelClass, built_in_classes, check_classes
from .database import Database, ProjectError
from .findings import Findings
from .records import Item, Settings, Status, with_tuples
from .revisions import Revisions
from .versions import Versions


class Project:
    """Use it from the thread that opened it. Every change is in the file when its call returns."""

    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self._database = Database(self.path)
        try:
            self._database.check_format()
            self.settings = self._read_settings()
            self.classes = self._read_classes()
        except ProjectError:
            self.close()
            raise
        self.revisions = Revisions(self._database)
        self.versions = Versions(self._database, self.revisions)
        self.findings = Findings(self._database)
        self.actions = Actions(self._database, self.revisions)
        self.root = (self.path.parent / self.settings.root).resolve()

    @classmethod
    def create(cls, path: Path, root: Path, labelled: Collection[int]) -> "Project":
        """Make a project for the photos under ``root``. It appears whole or not at all."""
        path, root = path.resolve(), root.resolve()
        if path.exists():
            raise ProjectError(f"{path} exists already.")
        partial = path.with_name(f".{path.name}.{os.getpid()}")
        database = Database(partial, create=True)
        try:
            with database.transaction():
                database.create_tables()
                _write_settings(database, asdict(Settings(root=_seen_from(path, root))))
                _write_classes(database, built_in_classes(labelled))
            database.close()
            partial.rename(path)
        finally:
            database.close()
            partial.unlink(missing_ok=True)
        return cls(path)

    def copy_to(self, path: Path) -> "Project":
        """Make and open a copy that finds the same photos."""
        path = path.resolve()
        if path.exists():
            raise ProjectError(f"{path} exists already.")
        copy = Database(path, create=True)
        try:
            self._database.copy_into(copy)
            teachers = [_seen_from(path, teacher) for teacher in self.teachers]
            _write_settings(copy, {"root": _seen_from(path, self.root), "teachers": teachers})
        except ProjectError:
            copy.close()
            path.unlink(missing_ok=True)
            raise
        copy.close()
        return Project(path)

    @property
    def labelled(self) -> tuple[int, ...]:
        return tuple(known.id for known in self.classes if known.labelled)

    @property
    def teachers(self) -> list[Path]:
        return [(self.path.parent / name).resolve() for name in self.settings.teachers]

    def set_teachers(self, paths: Sequence[Path]) -> None:
        self.configure(teachers=tuple(dict.fromkeys(_seen_from(self.path, p) for p in paths)))

    def configure(self, **changes: Any) -> None:
        """Change `Settings`. They hold for this session even where saving them fails."""
        self.settings = replace(self.settings, **changes)
        _write_settings(self._database, changes)

    def save_class(self, changed: LabelClass) -> None:
        """Add a class, or change the one with its id."""
        changed = replace(changed, name=changed.name.strip())
        with self._database.transaction():
            classes = {known.id: known for known in self._read_classes()}
            if classes.get(changed.id, changed).uuid != changed.uuid:
                self.classes = list(classes.values())
                raise ProjectError("Another program added a class meanwhile. Try again.")
            classes[changed.id] = changed
            check_classes(list(classes.values()))
            _write_classes(self._database, [changed])
        self.classes = list(classes.values())

    def read_classes(self) -> None:
        """Take in those that another writer has added."""
        self.classes = self._read_classes()

    def add_sources(self, sizes: Mapping[str, int]) -> None:
        """Give each photo that the project does not know yet an item."""
        known = {row["path"] for row in self._database.read("SELECT path FROM sources")}
        if new := [(path, size) for path, size in sizes.items() if path not in known]:
            with self._database.transaction() as connection:
                connection.executemany(
                    "INSERT OR IGNORE INTO sources (path, size) VALUES (?, ?)", new
                )
                connection.execute("INSERT OR IGNORE INTO items (source) SELECT id FROM sources")

    def add_video(self, path: str, size: int, frames: int) -> None:
        """Give each of its frames an item, unless they have one."""
        query = "SELECT count(*), is_video FROM items JOIN sources ON sources.id = source"
        known, is_video = self._database.read(f"{query} WHERE path = ?", path)[0]
        if is_video and known >= frames:
            return
        with self._database.transaction() as connection:
            (source,) = connection.execute(
                "INSERT INTO sources (path, size, is_video) VALUES (?, ?, 1)"
                " ON CONFLICT (path) DO UPDATE SET is_video = 1 RETURNING id",
                (path, size),
            ).fetchall()[0]
            connection.executemany(
                "INSERT OR IGNORE INTO items (source, frame) VALUES (?, ?)",
                ((source, frame) for frame in range(frames)),
            )

    def items(self) -> list[Item]:
        rows = self._database.read(
            "SELECT items.id, source, frame, status FROM items JOIN sources ON sources.id = source"
            " ORDER BY path, frame"
        )
        sources = {}
        for id, name, is_video in self._database.read("SELECT id, path, is_video FROM sources"):
            path = PurePath(name)
            if path.anchor or ".." in path.parts:
                raise ProjectError(f"{self.path} names a file outside its folder: {path}")
            folder = f"{posixpath.dirname(name) or '.'}/"
            is_frame = name.startswith(self.settings.clips)
            sources[id] = name, name if is_video else folder if is_frame else None
        return [
            Item(id, sources[source][0], frame, Status(status), sources[source][1])
            for id, source, frame, status in rows
        ]

    def sizes(self) -> dict[str, int]:
        """Each source's size in bytes when it was first listed, by its path."""
        rows = self._database.read("SELECT path, size FROM sources")
        return {row["path"]: row["size"] for row in rows}

    def transaction(self) -> AbstractContextManager[object]:
        """The changes made within it are saved together or not at all."""
        return self._database.transaction()

    def close(self) -> None:
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _read_settings(self) -> Settings:
        rows = self._database.read("SELECT name, value FROM settings")
        try:
            return Settings(**with_tuples({name: json.loads(value) for name, value in rows}))
        except (TypeError, ValueError) as error:
            raise ProjectError(f"The settings in {self.path} are damaged.") from error

    def _read_classes(self) -> list[LabelClass]:
        rows = self._database.read("SELECT * FROM classes ORDER BY id")
        return [LabelClass(id, uuid, name, colour, bool(on)) for id, uuid, name, colour, on in rows]


def _seen_from(project: Path, root: Path) -> str:
    """Relative where the two are likely to be moved together."""
    if root.is_relative_to(project.parent) or project.is_relative_to(root):
        return Path(os.path.relpath(root, project.parent)).as_posix()
    return str(root)


def _write_settings(database: Database, settings: Mapping[str, object]) -> None:
    with database.transaction() as connection:
        connection.executemany(
            "INSERT OR REPLACE INTO settings VALUES (?, ?)",
            [(name, json.dumps(value)) for name, value in settings.items()],
        )


def _write_classes(database: Database, classes: Sequence[LabelClass]) -> None:
    with database.transaction() as connection:
        connection.executemany(
            "INSERT OR REPLACE INTO classes VALUES (?, ?, ?, ?, ?)", map(astuple, classes)
        )
