"""``import`` and ``export``."""

import shlex
import sys
from argparse import Namespace
from contextlib import suppress
from typing import Any

from ..formats import LabelsError
from ..formats.splits.dealing import parse_shares
from ..workflow.clips.videos import OVERLAY, export_overlays
from ..workflow.dataset import begun
from ..workflow.exports.exporting import export
from ..workflow.gestures.export import GESTURES, export_gestures
from ..workflow.imports.importing import WhichClass, WhichOrientation, import_labels
from ..workflow.imports.meaning import UnknownValues
from .console import conclude, opened, progress_bar, tell, tell_about, tell_of_guess
from .suggesting import learned_for_drafts

_IMPORT_OPTIONS = (
    *("format", "approved", "foreground", "invert", "threshold", "ids", "add_classes"),
    *("resize", "snap", "orientation", "first_frame", "jobs"),
)


def run_import(arguments: Namespace) -> int:
    options = {name: getattr(arguments, name) for name in _IMPORT_OPTIONS}
    options |= {"mapping": _mapping(arguments.map), "may_ask": _can_ask()}
    source, clip = arguments.source, arguments.clip
    with begun(source, arguments.project, arguments.task, clip) as (dataset, blank):
        tell_about(dataset)
        while True:
            try:
                with progress_bar("Importing") as progress:
                    summary = import_labels(
                        dataset, arguments.labels, adopt_classes=blank, progress=progress, **options
                    )
                if blank and summary.is_class_guessed:
                    tell_of_guess(dataset, f"delete {dataset.project.path} and import again")
                return conclude(summary, summary.failures)
            except UnknownValues as question:
                names = [known.name for known in dataset.project.classes]
                _ask_for_classes(question, names, options)
            except WhichClass as question:
                tell(str(question))
                options["foreground"] = _answer("They show:", ["shadow", "hand"])
            except WhichOrientation as question:
                advice = "Look at one, and add --orientation stored or --orientation upright."
                _tell_or_stop(question, advice)
                options["orientation"] = _answer("They were made on:", ["stored", "upright"])


def run_export(arguments: Namespace) -> int:
    shares, unapproved = parse_shares(arguments.split), arguments.include_unapproved
    if arguments.format == OVERLAY:
        with opened(arguments, may_begin=True) as dataset, progress_bar("Drawing") as progress:
            overlaid = export_overlays(dataset, arguments.out, progress)
        return conclude(overlaid, overlaid.failures)
    if arguments.format == GESTURES:
        with opened(arguments) as dataset, progress_bar("Looking") as progress:
            tags = export_gestures(dataset, arguments.out, unapproved=unapproved, progress=progress)
        return conclude(tags, tags.failures)
    with opened(arguments, may_begin=unapproved) as dataset:
        learned = learned_for_drafts(dataset) if unapproved and dataset.has_suggestions else None
        with progress_bar("Exporting") as progress:
            summary = export(
                dataset,
                arguments.out,
                arguments.format,
                unapproved=unapproved,
                split=shares,
                seed=arguments.seed,
                group_by=arguments.group_by,
                classes=arguments.classes,
                shadow_free=arguments.shadow_free,
                blurred=arguments.blurred,
                learned=learned,
                jobs=arguments.jobs,
                scheduler=arguments.scheduler,
                progress=progress,
            )
    return conclude(summary, summary.failures)


def _mapping(pairs: list[str]) -> dict[str, str]:
    """Commas part pairs only where each part is one, since a name may have a comma."""
    mapping = {}
    for text in pairs:
        parts = text.split(",")
        for part in parts if all("=" in part for part in parts) else [text]:
            value, _, name = part.rpartition("=")
            if not (value.strip() and name.strip()):
                raise LabelsError(f"--map takes VALUE=CLASS, such as 128=penumbra, not {text}.")
            mapping[value.strip()] = name.strip()
    return mapping


def _ask_for_classes(question: UnknownValues, names: list[str], options: dict[str, Any]) -> None:
    example = " ".join(f"--map {shlex.quote(f'{v}=CLASS')}" for v in list(question.values)[:4])
    if all(value.isdecimal() for value in question.values):
        other = "add --ids if they are Handshadow's class ids, or --threshold if they are shades"
    else:
        other = "add --add-classes to make classes of the names"
    choices = [*names, "ignore"]
    _tell_or_stop(
        question, f"Add {example}, where CLASS is one of {', '.join(choices)}; or {other}."
    )
    for value in question.values:
        options["mapping"][value] = _answer(f"{value} is:", choices)


def _can_ask() -> bool:
    return bool(sys.stdin and sys.stdin.isatty())


def _tell_or_stop(question: LabelsError, advice: str) -> None:
    """Without a terminal nobody can answer, so the advice says what to run."""
    if not _can_ask():
        raise LabelsError(f"{question} Nothing was imported. {advice}") from question
    tell(str(question))


def _answer(prompt: str, choices: list[str]) -> str:
    with suppress(EOFError):
        while True:
            typed = input(f"{prompt} [{'/'.join(choices)}] ").strip().casefold()
            if chosen := [choice for choice in choices if choice.casefold() == typed]:
                return chosen[0]
    raise LabelsError("No answer was given, so nothing was imported.")
