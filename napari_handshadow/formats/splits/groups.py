"""The groups that a user wants kept in one split: by folder, by a pattern or by a table."""

import csv
import os
import posixpath
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from ...media import UnreadableImage
from ..matching.names import NameIndex
from ..reading.source import relative_name
from ..reading.text_files import read_lines
from ..writing.destination import ExportError

_GROUP_HEADINGS = ("group", "person", "subject")


def groups_of(paths: Sequence[str], rule: str, everything: Sequence[str]) -> list[str | None]:
    """The group of each of ``paths``, which are some of ``everything``."""
    if rule == "folder":
        return [posixpath.dirname(path) + "/" for path in paths]
    if rule.lower().endswith((".csv", ".tsv", ".txt")):
        table = Path(os.path.expanduser(rule))  # noqa: PTH111 (Path.expanduser raises on ~name)
        found = _from_table(table, everything)
        advice = f"{table} does not list {{}}. Add a row, with an empty group for none."
    else:
        found = _from_pattern(rule, paths)
        advice = f"The pattern {rule} finds no group in {{}}."
    if missing := [path for path in paths if path not in found]:
        more = f" and {len(missing) - 3} more" * (len(missing) > 3)
        raise ExportError(advice.replace("{}", ", ".join(missing[:3]) + more))
    return [found[path] or None for path in paths]


def _from_pattern(rule: str, paths: Sequence[str]) -> dict[str, str]:
    try:
        pattern = re.compile(rule)
    except re.error as error:
        raise ExportError(f"{rule} is not a regular expression: {error}.") from error
    matches = ((path, pattern.search(path)) for path in paths)
    return {path: found[min(1, pattern.groups)] or "" for path, found in matches if found}


def _from_table(table: Path, paths: Sequence[str]) -> dict[str, str]:
    """Rows that name no image, such as a title or the headings, are passed over."""
    try:
        lines = read_lines(table)
        readings = (list(csv.reader(lines, delimiter=d, skipinitialspace=True)) for d in ",;\t|")
        rows = max(readings, key=lambda rows: sum(len(row) > 1 for row in rows))
    except (UnreadableImage, csv.Error) as error:
        raise ExportError(f"{table}: {error}") from error
    width = max(map(len, rows), default=0)
    rows = [[" ".join(cell.split()) for cell in row] + [""] * (width - len(row)) for row in rows]
    index = NameIndex(paths)

    def images(column: int) -> list[set[str]]:
        return [index.named(relative_name(row[column])) if row[column] else set() for row in rows]

    columns = [images(column) for column in range(width)]
    at = max(range(width), key=lambda c: len(set().union(*columns[c])), default=0)
    named = [
        (row, found)
        for row, found in zip(rows, columns[at] if width else [], strict=False)
        if found
    ]
    others = [c for c in range(width) if c != at and any(row[c] for row, _ in named)]
    if len(others) > 1:
        others = [c for c in others if any(row[c].casefold() in _GROUP_HEADINGS for row in rows)]
    if len(others) != 1:
        raise ExportError(
            f"{table} needs a column of image names and one of groups. "
            "If it has more, head the groups with 'group'."
        )
    groups: dict[str, str] = {}
    for row, found in named:
        if len(found) > 1:
            raise ExportError(f"{table}: {row[at]} could be {' or '.join(sorted(found)[:3])}.")
        # Taking two groups for one costs little; taking one for two leaks it across splits.
        group = unicodedata.normalize("NFKC", row[others[0]]).casefold().strip(" .")
        if groups.setdefault(min(found), group) != group:
            raise ExportError(f"{table} puts {row[at]} in two groups.")
    return groups
