"""The project's tables, and a connection whose failures are explained."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"HSHD")
_LOCK_WAIT_SECONDS = 2

_TABLES = """
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE classes (
    id INTEGER PRIMARY KEY, uuid TEXT NOT NULL UNIQUE, name TEXT NOT NULL, colour TEXT NOT NULL,
    labelled INTEGER NOT NULL);
CREATE TABLE sources (
    id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, size INTEGER, hash TEXT,
    is_video INTEGER NOT NULL DEFAULT 0);
CREATE TABLE items (
    id INTEGER PRIMARY KEY, source INTEGER NOT NULL REFERENCES sources,
    frame INTEGER NOT NULL DEFAULT 0, status TEXT NOT NULL DEFAULT 'new', UNIQUE (source, frame));
CREATE TABLE revisions (
    id INTEGER PRIMARY KEY, uuid TEXT NOT NULL UNIQUE, parent TEXT,
    item INTEGER NOT NULL REFERENCES items, kind TEXT NOT NULL, status TEXT NOT NULL,
    author TEXT NOT NULL, origin TEXT NOT NULL, action TEXT NOT NULL, created TEXT NOT NULL,
    undo TEXT, redo TEXT, details TEXT NOT NULL);
CREATE INDEX revisions_by_item ON revisions (item, kind, id);
CREATE INDEX revisions_by_action ON revisions (action);
CREATE TABLE arrays (
    hash TEXT PRIMARY KEY, height INTEGER NOT NULL, width INTEGER NOT NULL, data BLOB NOT NULL);
CREATE TABLE revision_arrays (
    revision INTEGER NOT NULL REFERENCES revisions ON DELETE CASCADE, role TEXT NOT NULL,
    array TEXT NOT NULL REFERENCES arrays, PRIMARY KEY (revision, role)) WITHOUT ROWID;
CREATE INDEX revision_arrays_by_array ON revision_arrays (array);
CREATE TABLE findings (
    item INTEGER NOT NULL REFERENCES items, concern TEXT NOT NULL, about TEXT NOT NULL,
    score REAL NOT NULL, judge TEXT NOT NULL, height INTEGER, width INTEGER, area BLOB);
CREATE INDEX findings_by_item ON findings (item)
"""

_CAUSES = {
    sqlite3.SQLITE_BUSY: "another program is using it",
    sqlite3.SQLITE_CANTOPEN: "it is missing, or its folder is closed to you",
    sqlite3.SQLITE_CORRUPT: "it is damaged",
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_IOERR: "the disk reported an error",
    sqlite3.SQLITE_NOTADB: "it is not a Handshadow project",
    sqlite3.SQLITE_READONLY: "it is read-only, or was moved or deleted",
}


class ProjectError(Exception):
    """The message is in words for the user."""


class Conflict(ProjectError):
    """Another writer changed the image first."""


class Database:
    """One connection, for one thread.

    It keeps SQLite's rollback journal, so that the project is a single file at rest and is safe
    on a network drive.
    """

    def __init__(self, path: Path, *, create: bool = False) -> None:
        self.path = path
        with self._explained("open"):
            self._connection = sqlite3.connect(
                f"{_uri(path)}?mode={'rwc' if create else 'rw'}",
                uri=True,
                isolation_level=None,
                timeout=_LOCK_WAIT_SECONDS,
            )
            self._connection.row_factory = sqlite3.Row
            self._connection.execute("PRAGMA trusted_schema = OFF")
            self._connection.execute("PRAGMA foreign_keys = ON")

    def check_format(self) -> None:
        if self.read("PRAGMA application_id")[0][0] != APPLICATION_ID:
            raise ProjectError(f"{self.path} is not a Handshadow project.")
        if self.read("PRAGMA user_version")[0][0] > FORMAT_VERSION:
            raise ProjectError(f"{self.path} is from a newer release. Upgrade napari-handshadow.")

    def read(self, query: str, *values: object) -> list[sqlite3.Row]:
        with self._explained("read"):
            return self._connection.execute(query, values).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """All or nothing. One that is opened within another becomes part of it."""
        if self._connection.in_transaction:
            yield self._connection
            return
        with self._explained("save to"), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield self._connection

    def create_tables(self) -> None:
        with self.transaction() as connection:
            for statement in _TABLES.split(";"):
                connection.execute(statement)
            connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    def copy_into(self, other: "Database") -> None:
        self.read("PRAGMA schema_version")  # a backup would wait on a locked file for ever
        with other._explained("save to"):
            self._connection.backup(other._connection)

    def close(self) -> None:
        self._connection.close()

    @contextmanager
    def _explained(self, verb: str) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            cause = _CAUSES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, str(error))
            raise ProjectError(f"Cannot {verb} {self.path}: {cause}.") from error


def _uri(path: Path) -> str:
    # SQLite takes no host, so a Windows network share goes into the path.
    return "file://" + quote(os.fsencode(("/" if path.drive[1:] == ":" else "") + path.as_posix()))
