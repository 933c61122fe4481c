"""Finding damage in a project before anything is written to it."""

from collections.abc import Iterable

from .database import Database
from .findings import Concern
from .records import Origin, Status
from .tags import GESTURE

#: Of a larger file only the pages without pixels and the newest rows are checked, so that opening
#: stays quick and another program that saves does not wait. The rest is checked as it is read.
_CHECKED_WHOLE_BYTES = 30_000_000
_NEWEST_ROWS = 5000
#: With what orders their rows by age.
_LONG_TABLES = {
    "revisions": "id",
    "revision_arrays": "revision",
    "arrays": "rowid",
    "findings": "rowid",
}


def check_integrity(database: Database) -> None:
    rows = database.read("SELECT name FROM sqlite_master WHERE type = 'table'")
    tables = [name for (name,) in rows if not name.startswith("sqlite_")]
    is_large = database.path.stat().st_size > _CHECKED_WHOLE_BYTES
    parts = [f"quick_check({table})" for table in tables if table != "arrays"]
    for check in parts if is_large else ["integrity_check(1)"]:
        if database.read(f"PRAGMA {check}")[0][0] != "ok":
            raise database.damaged("some of its pages make no sense")
    for table in tables:
        checked, age = table, is_large and _LONG_TABLES.get(table)
        if age:
            checked = f"(SELECT * FROM {table} ORDER BY {age} DESC LIMIT {_NEWEST_ROWS})"
        faults = " OR ".join([*_wrong_types(database, table), *_FAULTS.get(table, ())])
        if database.read(f"SELECT 1 FROM {checked} WHERE {faults} LIMIT 1"):
            raise database.damaged(f"its table {table} has values that make no sense")
        if not age and database.read("SELECT 1 FROM pragma_foreign_key_check(?)", table):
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
