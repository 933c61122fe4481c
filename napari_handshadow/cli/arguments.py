"""What the command accepts."""

from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Sequence
from pathlib import Path

from ..labels import TASK_CLASSES

_SOURCE = "a folder (with its sub-folders), an image or a .handshadow project"
FORMATS = ("png", "tiff")


def parse(argv: Sequence[str]) -> Namespace:
    # The editor is the command without a name, which argparse's sub-commands cannot express.
    commands = {"export": _export}
    if argv and argv[0] in commands:
        return commands[argv[0]]().parse_args(argv[1:], Namespace(command=argv[0]))
    return _edit().parse_args(argv, Namespace(command="edit"))


def _edit() -> ArgumentParser:
    parser = ArgumentParser(
        "handshadow",
        description="Label shadows and hands in napari with a few strokes.",
        epilog="other commands (each has its own --help):\n"
        "  handshadow export SOURCE OUT   write the approved labels as a training set",
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "source", metavar="SOURCE", type=Path, nargs="?", help=f"{_SOURCE}; the samples without it"
    )
    _add_project_options(parser)
    return parser


def _export() -> ArgumentParser:
    parser = ArgumentParser(
        "handshadow export", description="Write the approved images with their labels and masks."
    )
    parser.add_argument("source", metavar="SOURCE", type=Path, help=_SOURCE)
    parser.add_argument(
        "out", metavar="OUT", type=Path, help="a new or empty folder, or an export to replace"
    )
    parser.add_argument("--format", choices=FORMATS, default="png", help="default: png")
    parser.add_argument(
        "--include-unapproved",
        action="store_true",
        help="also export drafts and unchecked suggestions; skipped images stay out",
    )
    _add_project_options(parser)
    return parser


def _add_project_options(parser: ArgumentParser) -> None:
    parser.add_argument("--task", choices=list(TASK_CLASSES), help="what a new project labels")
    parser.add_argument(
        "--project",
        metavar="FILE",
        type=Path,
        help="the project file; default: labels.handshadow in SOURCE or the nearest folder above",
    )
