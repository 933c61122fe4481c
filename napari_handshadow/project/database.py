"""A connection to a project file, whose failures are explained."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

from .schema import APPLICATION_ID, FORMAT_VERSION, STATEMENTS, difference

_LOCK_WAIT_SECONDS = 2
_REMEDY = "It was left as it is. Go on from a backup, or from a copy mended with SQLite's shell"

_CAUSES = {
    sqlite3.SQLITE_BUSY: "another program is using it",
    sqlite3.SQLITE_CANTOPEN: "it is missing, or its folder is closed to you",
    sqlite3.SQLITE_CORRUPT: f"it is damaged. {_REMEDY}",
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_IOERR: "the disk is full, or reported an error",
    sqlite3.SQLITE_NOTADB: "it is not a Handshadow project, or is damaged",
    sqlite3.SQLITE_READONLY: "it is read-only, or was moved or deleted",
}


class ProjectError(Exception):
    """The message is in words for the user."""


class Conflict(ProjectError):
    """Another writer changed the image first."""


class DamagedLabels(ProjectError):
    """One image's labels cannot be read. Those of the others may be sound."""

    def __init__(self, message: str = "The stored labels are damaged.") -> None:
        super().__init__(message)


class Database:
    """One connection, for one thread.

    It keeps SQLite's rollback journal, so that the project is a single file at rest and is safe
    on a network drive.
    """

    def __init__(self, path: Path, *, draft: Path | None = None) -> None:
        """With ``draft`` it makes that file, which is to become ``path``."""
        self.path = path
        with self._explained("open"):
            self._connection = sqlite3.connect(
                f"{_uri(draft or path)}?mode={'rwc' if draft else 'rw'}",
                uri=True,
                isolation_level=None,
                timeout=_LOCK_WAIT_SECONDS,
            )
            self._connection.row_factory = sqlite3.Row
            self._connection.execute("PRAGMA trusted_schema = OFF")
            self._connection.execute("PRAGMA foreign_keys = ON")
            self._connection.execute("PRAGMA cell_size_check = ON")

    def check_format(self) -> None:
        if self.read("PRAGMA application_id")[0][0] != APPLICATION_ID:
            raise ProjectError(f"{self.path} is not a Handshadow project, or is damaged.")
        if (version := self.read("PRAGMA user_version")[0][0]) > FORMAT_VERSION:
            raise ProjectError(f"{self.path} is from a newer release. Upgrade napari-handshadow.")
        with self._explained("read"):
            fault = difference(self._connection)
        if fault or version != FORMAT_VERSION:
            raise self.damaged(fault or "it has no format version")

    def damaged(self, how: str) -> ProjectError:
        return ProjectError(f"{self.path} is damaged: {how}. {_REMEDY}.")

    def read(self, query: str, *values: object) -> list[sqlite3.Row]:
        with self._explained("read"):
            return self._connection.execute(query, values).fetchall()

    @contextmanager
    def interpreting(self) -> Iterator[None]:
        """Around making values of rows, which opening a large project does not check."""
        try:
            yield
        except (TypeError, ValueError) as error:
            raise self.damaged("it has values that make no sense") from error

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
            for statement in STATEMENTS:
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
        except (sqlite3.Error, UnicodeDecodeError) as error:  # its message may quote damaged text
            code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
            if "malformed JSON" in str(error):  # which has no code of its own
                code = sqlite3.SQLITE_CORRUPT
            is_misuse = isinstance(error, sqlite3.ProgrammingError)
            cause = error if is_misuse else _CAUSES.get(code, error)
            raise ProjectError(f"Cannot {verb} {self.path}: {cause}.") from error


def _uri(path: Path) -> str:
    # SQLite takes no host, so a Windows network share goes into the path.
    return "file://" + quote(os.fsencode(("/" if path.drive[1:] == ":" else "") + path.as_posix()))
