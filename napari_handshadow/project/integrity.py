"""Finding damage in a project before anything is written to it."""

from collections.abc import Iterable

from .database import Database
from .findings import Concern
from .records import Origin, Status
from .tags import GESTURE

#: In a larger file the pixels are left out. They are checked whenever they are read.
_CHECKED_WHOLE_BYTES = 50_000_000


def check_integrity(database: Database) -> None:
    rows = database.read("SELECT name FROM sqlite_master WHERE type = 'table'")
    tables = [name for (name,) in rows if not name.startswith("sqlite_")]
    checks = ["integrity_check(1)"]
    if database.path.stat().st_size > _CHECKED_WHOLE_BYTES:
        checks = [f"quick_check({table})" for table in tables if table != "arrays"]
    if any(database.read(f"PRAGMA {check}")[0][0] != "ok" for check in checks):
        raise database.damaged("some of its pages make no sense")
    for table in tables:
        faults = [*_wrong_types(database, table), *_FAULTS.get(table, ())]
        if database.read(f"SELECT 1 FROM {table} WHERE {' OR '.join(faults)} LIMIT 1"):
            raise database.damaged(f"its table {table} has values that make no sense")
        if database.read("SELECT 1 FROM pragma_foreign_key_check(?) LIMIT 1", table):
            raise database.damaged(f"rows that its table {table} refers to are missing")


def _wrong_types(database: Database, table: str) -> list[str]:
    """SQLite stores any value in any column."""
    columns = database.read("SELECT name, type FROM pragma_table_info(?)", table)
    return [f"typeof(\"{name}\") NOT IN ('{kind.lower()}', 'null')" for name, kind in columns]


def _is_not(column: str, values: Iterable[str]) -> str:
    return "{} NOT IN ('{}')".format(column, "', '".join(values))


_FAULTS = {
    "items": [_is_not("status", Status), "frame < 0"],
    "revisions": [
        _is_not("status", Status),
        _is_not("origin", Origin),
        "NOT json_valid(details)",
        # Those of the details that queries take out. The rest are checked as they are read.
        _is_not("json_type(details, '$.digest')", ["text", "null"]),
        _is_not("json_type(details, '$.uncertainty')", ["real", "integer", "null"]),
        f"kind != '{GESTURE}' AND json_type(details, '$.approved_classes') IS NOT 'array'",
    ],
    "findings": [_is_not("concern", Concern)],
}
