"""The project's tables, and how a file is checked against them."""

import sqlite3
from contextlib import closing
from functools import cache

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"HSHD")

# Files are compared with this text, so any change but in its spacing makes a new format version.
STATEMENTS = """
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE classes (
    id INTEGER PRIMARY KEY, uuid TEXT NOT NULL UNIQUE, name TEXT NOT NULL, colour TEXT NOT NULL,
    labelled INTEGER NOT NULL);
CREATE TABLE sources (
    id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, size INTEGER NOT NULL,
    is_video INTEGER NOT NULL DEFAULT 0, stamp TEXT, digest TEXT);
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
""".split(";")  # noqa: SIM905

_PARTS = "SELECT type, name, tbl_name, sql FROM sqlite_master WHERE name NOT LIKE 'sqlite_stat_'"


def difference(connection: sqlite3.Connection) -> str | None:
    """How its tables differ from ours. It reads no table, so no view or trigger runs."""
    found, ours = _parts(connection), _our_parts()
    if extra := sorted(found.keys() - ours.keys()):
        return "it has a {} {!r:.40} that Handshadow did not make".format(*extra[0])
    if other := sorted((part for part in ours if found.get(part) != ours[part]), reverse=True):
        return "its {} {} is missing or was changed".format(*other[0])
    return None


@cache
def _our_parts() -> dict[tuple[str, str], list[str]]:
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(";".join(STATEMENTS))
        return _parts(connection)


def _parts(connection: sqlite3.Connection) -> dict[tuple[str, str], list[str]]:
    query = f"{_PARTS} OR type != 'table'"  # a browser's ANALYZE adds harmless statistics
    return {
        (str(kind), str(name)): f"{table} {sql}".split()
        for kind, name, table, sql in connection.execute(query)
    }
