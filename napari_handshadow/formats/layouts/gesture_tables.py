"""Gesture tags as a CSV and a JSON file, with the same fields."""

from collections.abc import Sequence
from typing import NamedTuple

from ..writing.tables import csv_file
from ..writing.writer import SharedFiles, json_with_lists


class TagRow(NamedTuple):
    clip: str
    gesture: str
    #: Counted from 0, and both included.
    first_frame: int
    last_frame: int
    #: When those frames are shown. A folder of frames has no times.
    first_seconds: float | None
    last_seconds: float | None
    status: str
    #: Only a suggestion has one.
    confidence: float | None


def gesture_tables(rows: Sequence[TagRow]) -> SharedFiles:
    yield "gestures.csv", [csv_file(TagRow._fields, rows)]
    head = {"gestures": sorted({row.gesture for row in rows})}
    yield "gestures.json", json_with_lists(head, tags=(row._asdict() for row in rows))
