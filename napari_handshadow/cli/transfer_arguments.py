"""What ``import`` and ``export`` accept."""

from argparse import ArgumentParser, ArgumentTypeError, _ActionsContainer
from pathlib import Path

_DATASETS = (
    *("coco", "yolo", "yolo-semantic", "voc", "cvat", "labelme", "imagefolder"),
    *("sbu", "istd", "cdnet"),
)
EXPORT_FORMATS = ("png", "tiff", *_DATASETS, "coco-keypoints", "yolo-pose", "gestures", "overlay")
IMPORT_FORMATS = ("masks", *_DATASETS)


def add_import_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("labels", metavar="LABELS", type=Path, help="masks or a dataset: a folder, zip or file")
    add("--approved", action="store_true", help="take them as approved, not as labels to check")
    add("--format", choices=IMPORT_FORMATS, metavar="NAME", help=one_of(IMPORT_FORMATS, "as found"))
    add("--resize", action="store_true", help="stretch masks of another size over their photos")
    add("--snap", action="store_true", help="move each mask's outline to the photo's edges")
    add(
        "--orientation",
        choices=("upright", "stored"),
        help="whether masks of EXIF-rotated photos fit them as shown or as stored",
    )
    add(
        "--first-frame",
        type=int,
        metavar="N",
        help="the number of a video's first frame in the masks' names, usually 0 or 1",
    )
    _add_jobs(parser)
    add = parser.add_argument_group("0/1 and 0/255 masks, and probability maps").add_argument
    add("--class", dest="foreground", metavar="NAME", help="their class; default: the task's")
    add("--invert", action="store_true", help="the class is the dark part")
    add("--threshold", type=float, metavar="T", help="0 to 1, or a grey level; default: 0.5")
    add = parser.add_argument_group("other values").add_argument
    add(
        "--map",
        action="append",
        default=[],
        metavar="VALUE=CLASS",
        help="the class of a number, a #rrggbb colour or a dataset's name; may be repeated",
    )
    add("--ids", action="store_true", help="they are class ids: 0 ignore, 1 lit, 2 shadow...")
    add("--add-classes", action="store_true", help="names that the project lacks become classes")


def add_export_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--format",
        choices=EXPORT_FORMATS,
        default="png",
        metavar="NAME",
        help=one_of(EXPORT_FORMATS, "png"),
    )
    add(
        "--include-unapproved",
        action="store_true",
        help="also export drafts and unchecked suggestions; skipped images stay out",
    )
    add(
        "--classes",
        type=lambda text: text.split(","),
        metavar="NAME,NAME",
        help="export just these classes",
    )
    add(
        "--no-shadow-free",
        dest="shadow_free",
        action="store_false",
        help="istd: leave out the computed shadow-free images, which take most of the time",
    )
    add(
        "--no-blurred",
        dest="blurred",
        action="store_false",
        help="leave out the frames of clips in which a hand is blurred by its motion",
    )
    add_worker_options(parser)
    add = parser.add_argument_group("splits").add_argument
    add("--split", default="80,10,10", metavar="TRAIN,VAL,TEST", help="shares; default: 80,10,10")
    add("--seed", type=int, default=0, metavar="N", help="another number gives another split")
    add(
        "--group-by",
        metavar="RULE",
        help="what stays in one split: 'folder', a CSV file of images and groups, or a regular "
        "expression that finds the group in an image's path",
    )


def add_worker_options(parser: ArgumentParser) -> None:
    where = parser.add_mutually_exclusive_group()
    _add_jobs(where)
    where.add_argument(
        "--scheduler",
        metavar="ADDRESS",
        help="a dask scheduler whose workers see the photos at the same path; needs the dask extra",
    )


def _add_jobs(parser: _ActionsContainer) -> None:
    parser.add_argument("--jobs", type=_count, metavar="N", help="cores to use; default: all")


def _count(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) <= 1024):
        raise ArgumentTypeError(f"{text} is not a number from 1 to 1024")
    return int(text)


def one_of(names: tuple[str, ...], default: str) -> str:
    return f"{', '.join(names)}; default: {default}"
