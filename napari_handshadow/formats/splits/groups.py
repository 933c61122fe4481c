"""The groups that a user wants kept in one split: by folder, by a pattern or by a table."""

import csv
import posixpath
import re
import unicodedata
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

from ...media import UnreadableImage
from ...project.location import at_home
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
        table = at_home(Path(rule))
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
    columns, index = _read_columns(table), NameIndex(paths)
    headed = [c for c, cells in enumerate(columns) if any(map(_is_group_heading, cells))]
    # By column and row.
    images = [
        {row: found for row, cell in enumerate(cells) if (found := _named(cell, index))}
        for cells in columns
    ]
    naming = [c for c, found in enumerate(images) if found and c not in headed[:1]]
    # Numbers of rows or of people fit photos named 1.jpg and 2.jpg by chance.
    spelled = [c for c in naming if not all(columns[c][row].isdecimal() for row in images[c])]
    if headed and len(naming) > 1 and not spelled:
        raise ExportError(f"{table}: two columns could name the images. Add their extensions.")
    if not naming:
        raise ExportError(f"{table} names none of the images.")
    at = max(spelled or naming, key=lambda c: len(set().union(*images[c].values())))
    others = [c for c, cells in enumerate(columns) if c != at and any(cells[r] for r in images[at])]
    if len(others) > 1:
        others = [c for c in others if c in headed]
    if len(others) != 1:
        raise ExportError(
            f"{table} needs a column of image names and one of groups. "
            "If it has more, head just the groups with 'group'."
        )
    groups: dict[str, str] = {}
    for row, found in images[at].items():
        name, group = columns[at][row], _group(columns[others[0]][row])
        if len(found) > 1:
            raise ExportError(f"{table}: {name} could be {' or '.join(sorted(found)[:3])}.")
        if groups.setdefault(min(found), group) != group:
            raise ExportError(f"{table} puts {name} in two groups.")
    return groups


def _read_columns(table: Path) -> list[list[str]]:
    try:
        lines = read_lines(table)
        readings = (list(csv.reader(lines, delimiter=d, skipinitialspace=True)) for d in ",;\t|")
        rows = max(readings, key=lambda rows: sum(len(row) > 1 for row in rows))
    except (UnreadableImage, csv.Error) as error:
        raise ExportError(f"{table}: {error}") from error
    return [[" ".join(c.split()) for c in cells] for cells in zip_longest(*rows, fillvalue="")]


def _named(cell: str, index: NameIndex) -> set[str]:
    return index.named(relative_name(cell)) if cell else set()


def _is_group_heading(cell: str) -> bool:
    return cell.casefold() in _GROUP_HEADINGS


def _group(cell: str) -> str:
    """Taking two groups for one costs little; taking one for two leaks it across splits."""
    return unicodedata.normalize("NFKC", cell).casefold().strip(" .")
