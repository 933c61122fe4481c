"""``evaluate`` and ``tune``."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import nullcontext

from ..formats import Destination, Legend
from ..labels import HAND, LIT
from ..project import Project, ProjectError
from ..project.location import full_path
from ..workflow.batches.batch import images
from ..workflow.dataset import Dataset
from ..workflow.scoring import report
from ..workflow.scoring import tune as tuning
from ..workflow.scoring.candidates import ByMasks
from ..workflow.scoring.evaluate import Evaluation, evaluate_masks, evaluate_method
from .console import conclude, opened, progress_bar, tell
from .suggesting import checked_method, deep_for, workers_for

_WORST_LISTED = 5
_MASKS_NAMED = 10


def evaluate(arguments: Namespace) -> int:
    out = arguments.out and full_path(arguments.out)
    # The folder is claimed first, so that a wrong one is refused before the long part.
    with opened(arguments) as dataset, Destination(out) if out else nullcontext() as files:
        evaluation = _evaluation(dataset, arguments)
        if not evaluation.cases:
            conclude("Nothing could be scored.", evaluation.failures)
            return 1
        if files:
            report.write_report(evaluation, files)
    last = (
        f"Wrote groups.csv, images.csv and worst.png to {out}."
        if out
        else "--out FOLDER writes these as CSV, with a sheet of the worst cases."
    )
    text = "\n\n".join([*_paragraphs(evaluation, arguments.per_image), last])
    return conclude(text, evaluation.failures)


def tune(arguments: Namespace) -> int:
    with opened(arguments) as dataset, progress_bar("Tuning") as progress:
        project = dataset.project
        default = "skeleton" if HAND in project.labelled and dataset.photos else None
        method = checked_method(dataset, arguments.method or default)
        result = tuning.tune(dataset, method, progress, workers_for(arguments))
    if method == "skeleton" and project.settings.method != "skeleton":
        tell(f"These settings are for skeleton, and the project uses {project.settings.method}.")
    return conclude(result, result.failures)


def _evaluation(dataset: Dataset, arguments: Namespace) -> Evaluation:
    project, workers = dataset.project, workers_for(arguments)
    with progress_bar("Scoring") as progress:
        if not arguments.masks:
            method = checked_method(dataset, arguments.method)
            deep = deep_for(project, arguments) if method == "auto" else None
            return evaluate_method(dataset, method, deep, progress, workers)
        legend = Legend(_foreground(project, arguments.of), arguments.invert, arguments.threshold)
        masks = ByMasks.of(dataset, arguments.masks, legend, arguments.resize)
        for name, why in list(masks.left_out.items())[:_MASKS_NAMED]:
            tell(f"Mask {name} is left out: {why}")
        if len(masks.left_out) > _MASKS_NAMED:
            tell(f"So are {len(masks.left_out) - _MASKS_NAMED} more.")
        return evaluate_masks(dataset, masks, progress, workers)


def _foreground(project: Project, name: str | None) -> int:
    ids = {c.name.casefold(): c.id for c in project.classes if c.labelled and c.id != LIT}
    if name is None:
        return HAND if HAND in ids.values() else min(ids.values())
    if name.casefold() not in ids:
        raise ProjectError(f"This project labels {', '.join(ids)}, not {name}.")
    return ids[name.casefold()]


def _paragraphs(evaluation: Evaluation, per_image: bool) -> Iterator[str]:
    yield f"Scores of {evaluation.title}, against {images(len(evaluation.cases))}."
    headings = {
        False: "Labels that did not begin from it:",
        True: "Labels that began from it, which flatter it:",
    }
    for flatters, heading in headings.items():
        if rows := list(report.group_rows(evaluation, flatters=flatters)):
            yield f"{heading}\n{report.table(report.GROUP_HEADER, rows)}"
            if per_image:
                each = list(report.image_rows(evaluation, flatters=flatters))
                yield report.table(report.IMAGE_HEADER, each)
    worst = [f"  {report.caption(case)}" for case, _ in evaluation.worst[:_WORST_LISTED]]
    yield "\n".join(["Worst:", *worst])
