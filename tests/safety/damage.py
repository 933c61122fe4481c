"""Ways in which a project file or its disk goes wrong."""

import sqlite3
from contextlib import closing, contextmanager
from functools import partial

import pytest


def run_sql(file, statement):
    with closing(sqlite3.connect(file)) as connection, connection:
        return connection.execute(statement).fetchall()


@contextmanager
def full_disk(room):
    """No file of this process can be written beyond so many bytes."""
    resource = pytest.importorskip("resource")
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


def _sql(statement, why="damaged"):
    return partial(run_sql, statement=statement), why


def _bytes(change, why="damaged"):
    return lambda file: file.write_bytes(change(file.read_bytes())), why


def _spoil_page(file, name):
    ((page,),) = run_sql(file, f"SELECT rootpage FROM sqlite_master WHERE name = '{name}'")
    with file.open("r+b") as opened:
        opened.seek((page - 1) * 4096)
        opened.write(b"\xa5" * 4096)


def _setting(name, value):
    return _sql(f"INSERT OR REPLACE INTO settings VALUES ('{name}', '{value}')")


def _path(path):
    return _sql(f"UPDATE sources SET path = '{path}' WHERE id = 1", "outside")


#: How to do it, and what the message must say.
DAMAGES = {
    "newer": _sql("PRAGMA user_version = 2", "newer release"),
    "no version": _sql("PRAGMA user_version = 0"),
    "garbage": _bytes(lambda data: data[::-1]),
    "empty": _bytes(lambda data: b""),
    "cut in half": _bytes(lambda data: data[: len(data) // 2]),
    "last page gone": _bytes(lambda data: data[:-4096]),
    "a page of pixels": (partial(_spoil_page, name="arrays"), "damaged"),
    "a page of an index": (partial(_spoil_page, name="revisions_by_action"), "damaged"),
    "missing table": _sql("DROP TABLE findings", "table findings is missing"),
    "missing column": _sql("ALTER TABLE revisions DROP COLUMN author"),
    "missing pixels": _sql("DELETE FROM arrays"),
    "missing source": _sql("DELETE FROM sources WHERE id = 2"),
    "trigger": _sql(
        "CREATE TRIGGER t AFTER INSERT ON sources BEGIN DELETE FROM revisions; END", "trigger"
    ),
    "view": _sql("CREATE VIEW v AS SELECT 1", "view"),
    "status": _sql("UPDATE items SET status = 'done'"),
    "origin": _sql("UPDATE revisions SET origin = x'00'"),
    "details": _sql("UPDATE revisions SET details = '{'"),
    "frame": _sql("UPDATE items SET frame = 'one'"),
    "colour": _sql("UPDATE classes SET colour = 'blue'"),
    "no class": _sql("UPDATE classes SET labelled = 0"),
    "setting not JSON": _setting("method", "auto"),
    "setting of a wrong type": _setting("clips", "5"),
    "setting not finite": _setting("bandwidth", "NaN"),
    "root with a NUL": _setting("root", '"a\\u0000"'),
    **{path: _path(path) for path in ("../a.png", "/a.png", "a\\..\\..\\b.png", "C:\\a.png")},
    "share": _path("\\\\share\\a.png"),
}
