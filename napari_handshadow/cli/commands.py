"""What each command does, and what it prints."""

import os
import sys
from argparse import Namespace
from contextlib import suppress

from ..formats import ExportError, LabelsError
from ..media import UnreadableImage
from ..project import ProjectError
from ..workflow.dataset import NewProject
from ..workflow.practice import label_samples, practice_folder
from ..workflow.warm_up import warm_up
from . import reviewing, scoring, suggesting, transfer
from .console import opened, progress_bar, tell


def run(arguments: Namespace) -> int:
    commands = {
        "edit": _edit,
        "suggest": suggesting.suggest,
        "import": transfer.run_import,
        "export": transfer.run_export,
        "remove-shadow": suggesting.remove_shadow,
        "status": reviewing.status,
        "review": reviewing.review,
        "approve": reviewing.approve,
        "restore": reviewing.restore,
        "merge": reviewing.merge,
        "evaluate": scoring.evaluate,
        "tune": scoring.tune,
    }
    try:
        return commands[arguments.command](arguments)
    except BrokenPipeError:
        raise
    except (ProjectError, ExportError, LabelsError, UnreadableImage) as error:
        tell(f"handshadow: {error}".replace("\n", " "))
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        tell(f"handshadow: {where}{error.strerror or error}.")
    return 1


def _edit(arguments: Namespace) -> int:
    if not _has_display():
        if arguments.source or arguments.project:
            raise ProjectError("The editor needs a display. The commands in --help work without.")
        return _demonstrate()
    arguments.source = arguments.source or arguments.project or practice_folder()
    # Before the window, so that a mistyped path is refused at once. For a new project the
    # editor asks what is being labelled.
    with suppress(NewProject), opened(arguments, may_begin=bool(arguments.task or arguments.clip)):
        pass
    warm_up()

    from ..ui.launch import run_editor

    run_editor(arguments.source, arguments.project)
    return 0


def _demonstrate() -> int:
    tell("There is no display, so the samples are labelled from their stored strokes.")
    if warm_up().is_running:
        tell("Compiling for this computer. This happens once, and may take a minute.")
    with progress_bar("Labelling") as progress:
        summary = label_samples(progress)
    print(summary)
    return 0


def _has_display() -> bool:
    if sys.platform in ("darwin", "win32"):
        return True
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
