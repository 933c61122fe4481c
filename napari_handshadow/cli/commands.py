"""What each command does, and what it prints."""

import os
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from tqdm import tqdm

from ..formats import ExportError
from ..labels import HAND, TASK_CLASSES
from ..project import ProjectError
from ..workflow.dataset import Dataset, NewProject, open_dataset
from ..workflow.export import export
from ..workflow.practice import label_samples, practice_folder
from ..workflow.warm_up import warm_up


def run(arguments: Namespace) -> int:
    try:
        return {"edit": _edit, "export": _export}[arguments.command](arguments)
    except (ProjectError, ExportError, OSError) as error:
        _tell(f"handshadow: {error}")
        return 1
    except KeyboardInterrupt:
        _tell("handshadow: interrupted.")
        return 130


def _edit(arguments: Namespace) -> int:
    if not _has_display():
        if arguments.source or arguments.project:
            raise ProjectError("The editor needs a display. 'handshadow export' works without.")
        return _demonstrate()
    arguments.source = arguments.source or arguments.project or practice_folder()
    # Before the window, so that a mistyped path is refused at once. For a new project the
    # editor asks what is being labelled.
    with suppress(NewProject):
        _open(arguments, arguments.task).project.close()
    warm_up()

    from ..ui.launch import run_editor

    run_editor(arguments.source, arguments.project)
    return 0


def _demonstrate() -> int:
    _tell("There is no display, so the samples are labelled from their stored strokes.")
    if warm_up().is_running:
        _tell("Compiling for this computer. This happens once, and may take a minute.")
    with _progress("Labelling") as progress:
        summary = label_samples(progress)
    print(summary)
    return 0


def _export(arguments: Namespace) -> int:
    dataset = _open(arguments, arguments.task or "shadow" if arguments.include_unapproved else None)
    with dataset.project, _progress("Exporting") as progress:
        for notice in dataset.notices:
            _tell(notice)
        summary = export(
            dataset,
            arguments.out,
            arguments.format,
            unapproved=arguments.include_unapproved,
            progress=progress,
        )
    for path, reason in summary.failures.items():
        _tell(f"{path}: {reason}")
    print(summary)
    return 1 if summary.failures else 0


def _open(arguments: Namespace, task: str | None) -> Dataset:
    dataset = open_dataset(arguments.source, arguments.project, TASK_CLASSES.get(task or ""))
    if arguments.task and (arguments.task == "hand") != (HAND in dataset.project.labelled):
        _tell("--task is for new projects. Change this one's classes in the editor, under Classes.")
    return dataset


def _has_display() -> bool:
    if sys.platform in ("darwin", "win32"):
        return True
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


@contextmanager
def _progress(title: str) -> Iterator[Callable[[int, int], None]]:
    with tqdm(desc=title, unit=" images", leave=False, disable=None) as bar:

        def show(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield show


def _tell(message: str) -> None:
    print(message, file=sys.stderr)
