"""An evaluation as tables, CSV files and a sheet."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

from ...formats import Destination
from ...formats.writing.tables import csv_file
from ...metrics import NAMES, Agreement, combined
from .evaluate import Case, Evaluation
from .sheet import sheet

Row = list[str | int | float]
GROUP_HEADER = ["class", "group", "images", *NAMES]
IMAGE_HEADER = ["class", "image", "light", *NAMES]
_FLATTERS = "began_from_scored"


def group_rows(evaluation: Evaluation, *, flatters: bool) -> Iterator[Row]:
    """All, shadowed, clean and each sub-folder, of the labels that flatter or of the others."""
    has_folders = any(case.folder for case in evaluation.cases)
    for target in evaluation.targets:
        groups: dict[str, list[Agreement]] = defaultdict(list, all=[], shadowed=[], clean=[])
        for case in evaluation.cases:
            if case.flatters == flatters and target in case.scores:
                for group in ("all", case.light, has_folders and f"{case.folder or '.'}/"):
                    if group:
                        groups[group].append(case.scores[target])
        for group, parts in groups.items():
            if parts:
                yield [target.name, group, len(parts), *_values(combined(parts))]


def image_rows(evaluation: Evaluation, *, flatters: bool) -> Iterator[Row]:
    for case in evaluation.cases:
        if case.flatters == flatters:
            for target, scores in case.scores.items():
                yield [target.name, case.path, case.light or "", *_values(scores)]


def _score(case: Case) -> str:
    return f"{case.weakest.name} IoU {case.scores[case.weakest].iou:.3f}"


def caption(case: Case) -> str:
    return _one_line(f"{_score(case)}  {case.path}")


def table(header: Sequence[str], rows: Sequence[Row]) -> str:
    cells = [list(header), *([_shown(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    sides = ["<" if isinstance(value, str) else ">" for value in rows[0]]
    return "\n".join(
        "  ".join(
            f"{cell:{side}{width}}" for cell, side, width in zip(row, sides, widths, strict=True)
        )
        for row in cells
    )


def write_report(evaluation: Evaluation, destination: Destination) -> None:
    for name, header, rows_of in (
        ("groups.csv", GROUP_HEADER, group_rows),
        ("images.csv", IMAGE_HEADER, image_rows),
    ):
        rows: list[Row] = [
            [*row, "yes" if flatters else "no"]
            for flatters in (False, True)
            for row in rows_of(evaluation, flatters=flatters)
        ]
        destination.write(name, csv_file([*header, _FLATTERS], rows))
    destination.write(
        "worst.png", sheet([(_score(c), c.path, picture) for c, picture in evaluation.worst])
    )
    destination.finish({"format": "evaluation", "scored": evaluation.title})


def _values(scores: Agreement) -> list[float]:
    return [getattr(scores, name) for name in NAMES]


def _shown(value: str | float) -> str:
    if isinstance(value, float):
        return "-" if math.isnan(value) else f"{value:.3f}"
    return _one_line(str(value))


def _one_line(text: str) -> str:
    return "".join(letter if letter.isprintable() else "?" for letter in text)
