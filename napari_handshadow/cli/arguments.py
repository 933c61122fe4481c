"""What the command accepts."""

import os
from argparse import ArgumentParser, BooleanOptionalAction, Namespace, RawDescriptionHelpFormatter
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path

from ..labels import TASK_CLASSES
from .review_arguments import REVIEW_COMMANDS
from .transfer_arguments import add_export_options, add_import_options, add_worker_options

_SOURCE = "a folder (with its sub-folders), an image, a video or a .handshadow project"
_OUT = "a new or empty folder, or an export to replace"
_METHODS = (
    "auto, network, otsu or otsu-2d; material for shadows; skeleton for hands;"
    " for clips, auto or average"
)


def parse(argv: Sequence[str]) -> Namespace:
    # The editor is the command without a name, which argparse's sub-commands cannot express.
    commands = {
        "suggest": _suggest,
        "import": _import,
        "export": _export,
        "remove-shadow": _remove_shadow,
        "evaluate": _evaluate,
        "tune": _tune,
    }
    if argv and argv[0] in commands:
        return commands[argv[0]]().parse_args(argv[1:], Namespace(command=argv[0]))
    if argv and argv[0] in REVIEW_COMMANDS:
        description, add_options = REVIEW_COMMANDS[argv[0]]
        add_options(parser := _command(argv[0], description))
        return parser.parse_args(argv[1:], Namespace(command=argv[0]))
    if argv and not argv[0].startswith("-"):
        _refuse_mistyped(argv, [*commands, *REVIEW_COMMANDS])
    return _edit().parse_args(argv, Namespace(command="edit"))


def _refuse_mistyped(argv: Sequence[str], commands: list[str]) -> None:
    """A first word that names no file, and is like a command or is followed by a source."""
    word = argv[0]
    if os.path.lexists(word) or word == "~" or Path(word).name != word or Path(word).suffix:
        return
    alike = get_close_matches(word.lower(), commands, 1, 0.7)
    alike = alike or [command for command in commands if command.startswith(word.lower())]
    if alike or (len(argv) > 1 and not argv[1].startswith("-")):
        advice = (
            f"Did you mean '{alike[0]}'?" if alike else f"The commands are {', '.join(commands)}."
        )
        _edit().exit(2, f"handshadow: '{word}' is neither a command nor a file. {advice}\n")


def _edit() -> ArgumentParser:
    parser = ArgumentParser(
        "handshadow",
        description="Label shadows and hands in napari with a few strokes.",
        epilog="other commands (each has its own --help):\n"
        "  handshadow suggest SOURCE            store a suggestion for every untouched image\n"
        "  handshadow import SOURCE LABELS      bring in masks or a dataset\n"
        "  handshadow status SOURCE             say how far the labelling has come\n"
        "  handshadow review SOURCE             list images by status, uncertainty or dispute\n"
        "  handshadow approve SOURCE IMAGE...   approve many at once\n"
        "  handshadow restore SOURCE IMAGE      list an image's versions, or go back to one\n"
        "  handshadow merge SOURCE OTHER        take in a colleague's project\n"
        "  handshadow export SOURCE OUT         write the approved labels as a training set\n"
        "  handshadow remove-shadow SOURCE OUT  write mattes, and photos or clips without shadows\n"
        "  handshadow evaluate SOURCE           score a method or masks against approved labels\n"
        "  handshadow tune SOURCE               search a method's settings, and store the best",
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "source", metavar="SOURCE", type=Path, nargs="?", help=f"{_SOURCE}; the samples without it"
    )
    _add_task(parser, "the editor asks")
    _add_project_options(parser)
    return parser


def _export() -> ArgumentParser:
    parser = _command("export", "Write the approved images with their labels and masks.")
    parser.add_argument("out", metavar="OUT", type=Path, help=_OUT)
    add_export_options(parser)
    return parser


def _import() -> ArgumentParser:
    parser = _command(
        "import",
        "Bring in masks or a dataset, as labels to check."
        " Edited and approved images are left alone.",
    )
    add_import_options(parser)
    return parser


def _suggest() -> ArgumentParser:
    parser = _command(
        "suggest",
        "Store a suggestion for every image that is not imported, edited, approved or skipped."
        " A second run does only what is left or out of date."
        " The project remembers its method and what it learns from.",
    )
    parser.add_argument("--method", help=f"{_METHODS}; default: the project's")
    parser.add_argument(
        "--learn-from",
        metavar="OTHER",
        type=Path,
        action="append",
        default=[],
        help="another project, or its folder, whose approved images to learn from too",
    )
    add_worker_options(parser)
    _add_deep_options(parser)
    return parser


def _remove_shadow() -> ArgumentParser:
    parser = _command(
        "remove-shadow",
        "Write each image's matte, and the photo without its shadow. Skipped images stay out.",
    )
    parser.add_argument("out", metavar="OUT", type=Path, help=_OUT)
    parser.add_argument(
        "--approved-only", action="store_true", help="leave out drafts and unchecked suggestions"
    )
    add_worker_options(parser)
    _add_deep_options(parser)
    return parser


def _evaluate() -> ArgumentParser:
    parser = _command("evaluate", "Score a method, or a folder of masks, against approved labels.")
    scored = parser.add_mutually_exclusive_group()
    scored.add_argument("--method", help=f"{_METHODS}; default: the project's")
    scored.add_argument("--masks", metavar="FOLDER", type=Path, help="masks named like the images")
    parser.add_argument("--per-image", action="store_true", help="also print each image's scores")
    parser.add_argument(
        "--out", metavar="FOLDER", type=Path, help="for CSV files and a sheet of the worst cases"
    )
    add_worker_options(parser)
    _add_deep_options(parser)
    masks = parser.add_argument_group("with --masks")
    masks.add_argument(
        "--of", metavar="CLASS", help="what two-valued masks show; default: hand, or else shadow"
    )
    masks.add_argument("--invert", action="store_true", help="the class is dark in the masks")
    masks.add_argument("--threshold", type=float, help="for probability maps; default: 0.5")
    masks.add_argument("--resize", action="store_true", help="stretch masks to their photos")
    return parser


def _tune() -> ArgumentParser:
    parser = _command(
        "tune",
        "Search skeleton's bandwidth and contour ratio, or the regions' bandwidth for other"
        " methods, with cross-validation on the approved images. The best is stored.",
    )
    parser.add_argument("--method", help="default: skeleton for hands, or else the project's")
    add_worker_options(parser)
    return parser


def _command(name: str, description: str) -> ArgumentParser:
    parser = ArgumentParser(f"handshadow {name}", description=description)
    if name in ("status", "review"):
        about = f"{_SOURCE}; default: the working folder"
        parser.add_argument("source", metavar="SOURCE", type=Path, nargs="?", help=about)
    else:
        parser.add_argument("source", metavar="SOURCE", type=Path, help=_SOURCE)
    if name in ("suggest", "import", "export", "remove-shadow"):  # which may begin a project
        _add_task(parser)
    _add_project_options(parser)
    return parser


def _add_deep_options(parser: ArgumentParser) -> None:
    deep = parser.add_mutually_exclusive_group()
    deep.add_argument(
        "--deep",
        action=BooleanOptionalAction,
        help="learn with DINOv2-small, downloading it from Hugging Face; needs the deep extra",
    )
    deep.add_argument(
        "--deep-model", metavar="FOLDER", type=Path, help="the same, from a folder that holds it"
    )


def _add_task(parser: ArgumentParser, default: str = "shadow") -> None:
    parser.add_argument(
        "--task",
        choices=list(TASK_CLASSES),
        help=f"what a project without work labels; default: hand for clips, or else {default}",
    )


def _add_project_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--clip",
        action=BooleanOptionalAction,
        help="the folder's images are frames, and each sub-folder is a clip; it is remembered",
    )
    parser.add_argument(
        "--project",
        metavar="FILE",
        type=Path,
        help="the project file; default: labels.handshadow in SOURCE or the nearest folder above",
    )
