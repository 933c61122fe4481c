"""An open project."""

import json
import os
import posixpath
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from dataclasses import asdict, astuple, replace
from pathlib import Path
from typing import Any, Self

from .actions import Actions
from .checks import check_fields
from .classes import LabelClass, built_in_classes, check_classes
from .database import Database, ProjectError
from .findings import Findings
from .integrity import check_integrity
from .location import full_path
from .permissions import may_read, permit
from .records import Item, Settings, Status, new_uuid, with_tuples
from .revisions import Revisions
from .sources import Sources
from .tags import Tags
from .versions import Versions


class Exists(ProjectError):
    """There is a file where a project was to be made."""


class Project:
    """Use it from the thread that opened it. Every change is in the file when its call returns."""

    def __init__(self, path: Path, *, check: bool = False) -> None:
        """With ``check``, the file is gone over for damage."""
        self.path = full_path(path)
        self._database = Database(self.path)
        try:
            self._database.check_format()
            if check:
                check_integrity(self._database)
            self.settings = self._read_settings()
            self.classes = self._read_classes()
        except ProjectError:
            self.close()
            raise
        self.sources = Sources(self._database)
        self.revisions = Revisions(self._database)
        self.versions = Versions(self._database, self.revisions)
        self.findings = Findings(self._database)
        self.actions = Actions(self._database, self.revisions)
        self.tags = Tags(self._database)
        self.root = self._located(self.settings.root)

    @classmethod
    def create(cls, path: Path, root: Path, labelled: Collection[int]) -> "Project":
        """Make a project for the photos under ``root``. It appears whole or not at all."""
        path, root = full_path(path), full_path(root)
        _check_classes(classes := built_in_classes(labelled))
        with _appearing(path) as database, database.transaction():
            database.create_tables()
            _write_settings(database, asdict(Settings(root=_seen_from(path, root))))
            _write_classes(database, classes)
        permit(path, root)
        return cls(path)

    def copy_to(self, path: Path) -> "Project":
        """Make and open a copy that finds the same photos."""
        path = full_path(path)
        with _appearing(path) as copy:
            self._database.copy_into(copy)
            teachers = [_seen_from(path, teacher) for teacher in self.teachers]
            _write_settings(copy, {"root": _seen_from(path, self.root), "teachers": teachers})
        for place in (self.root, *self.teachers):
            if may_read(self.path, place):
                permit(path, place)
        return Project(path)

    @property
    def labelled(self) -> tuple[int, ...]:
        return tuple(known.id for known in self.classes if known.labelled)

    @property
    def teachers(self) -> list[Path]:
        """Those that it may read."""
        paths = map(self._located, self.settings.teachers)
        return [path for path in paths if may_read(self.path, path)]

    def set_root(self, root: Path) -> None:
        self.configure(root=_seen_from(self.path, root))
        permit(self.path, root)
        self.root = root

    def set_teachers(self, paths: Sequence[Path]) -> None:
        self.configure(teachers=tuple(dict.fromkeys(_seen_from(self.path, p) for p in paths)))
        for path in paths:
            permit(self.path, path)

    def configure(self, **changes: Any) -> None:
        """Change `Settings`. They hold for this session even where saving them fails."""
        _check_settings(settings := replace(self.settings, **with_tuples(changes)))
        self.settings = settings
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
            _check_classes(list(classes.values()))
            _write_classes(self._database, [changed])
        self.classes = list(classes.values())

    def read_classes(self) -> None:
        """Take in those that another writer has added."""
        self.classes = self._read_classes()

    def items(self) -> list[Item]:
        rows = self._database.read(
            "SELECT items.id, source, frame, status FROM items JOIN sources ON sources.id = source"
            " ORDER BY path, frame"
        )
        sources = {}
        for id, name, is_video in self._database.read("SELECT id, path, is_video FROM sources"):
            self.sources.check_path(name)
            folder = f"{posixpath.dirname(name) or '.'}/"
            is_frame = name.startswith(self.settings.clips)
            sources[id] = name, name if is_video else folder if is_frame else None
        with self._database.interpreting():
            return [
                Item(id, sources[source][0], frame, Status(status), sources[source][1])
                for id, source, frame, status in rows
            ]

    def sizes(self) -> dict[str, int]:
        """The size in bytes of each file that was labelled, by its path."""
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

    def _located(self, name: str) -> Path:
        path = Path(os.path.normpath(self.path.parent / name))
        return full_path(path) if may_read(self.path, path) else path

    def _read_settings(self) -> Settings:
        rows = self._database.read("SELECT name, value FROM settings")
        try:
            settings = Settings(**with_tuples({name: json.loads(value) for name, value in rows}))
            _check_settings(settings)
        except (TypeError, ValueError, OverflowError, RecursionError) as error:
            raise self._database.damaged("its settings make no sense") from error
        return settings

    def _read_classes(self) -> list[LabelClass]:
        rows = self._database.read("SELECT * FROM classes ORDER BY id")
        found = [
            LabelClass(id, uuid, name, colour, bool(on)) for id, uuid, name, colour, on in rows
        ]
        try:
            _check_classes(found)
        except (TypeError, ProjectError) as error:
            raise self._database.damaged("its classes make no sense") from error
        return found


def _check_settings(settings: Settings) -> None:
    """Also before saving, like `_check_classes`: nothing is stored that would be refused."""
    check_fields(settings)
    if settings.bandwidth <= 0:
        raise ValueError("the bandwidth must be above 0")
    if b"\0" in os.fsencode("".join([settings.root, *settings.teachers])):
        raise ValueError("a path has a NUL")


def _check_classes(classes: Sequence[LabelClass]) -> None:
    for known in classes:
        check_fields(known)
    if not {known.id for known in built_in_classes(())} <= {known.id for known in classes}:
        raise ProjectError("A project has the built-in classes.")
    check_classes(classes)


@contextmanager
def _appearing(path: Path) -> Iterator[Database]:
    """A new file that appears whole or not at all, and never in place of another."""
    if os.path.lexists(path):
        raise Exists(f"{path} exists already.")
    draft = path.with_name(f".{path.name[:50]}-{new_uuid()[:8]}")
    try:
        with closing(Database(path, draft=draft)) as database:
            yield database
        try:
            os.link(draft, path)  # unlike renaming, it fails if another program was quicker
        except OSError as error:  # or the disk has no links
            if path.exists():
                raise Exists(f"{path} exists already.") from error
            draft.rename(path)
    finally:
        for leftover in (draft, draft.with_name(f"{draft.name}-journal")):
            with suppress(OSError):
                leftover.unlink()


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
