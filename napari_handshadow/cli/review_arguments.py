"""What the reviewing commands accept."""

from argparse import ArgumentParser
from pathlib import Path

from .transfer_arguments import add_worker_options, one_of

FILTERS = (
    *("all", "unfinished", "new", "suggested", "edited", "approved", "skipped"),
    *("disputed", "conflicts"),
)
ORDERS = ("name", "uncertain", "certain")


def add_status_options(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print it for a program to read")


def add_review_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--show", choices=FILTERS, default="all", metavar="WHICH", help=one_of(FILTERS, "all"))
    add("--order", choices=ORDERS, default="name", help="uncertain puts the least sure first")
    add("--limit", type=int, metavar="N", help="list only the first N")
    add("--check", action="store_true", help="first flag approved labels that the model disputes")
    add("--sheet", type=Path, metavar="FILE", help="a new JPEG with the first 48 as thumbnails")
    add_worker_options(parser)


def add_approve_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("images", metavar="IMAGE", nargs="*", help="paths as 'review' lists them")
    add("--undo", action="store_true", help="take back the latest approval of many at once")


def add_restore_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("image", metavar="IMAGE", help="a path as 'review' lists it")
    add("version", metavar="VERSION", nargs="?", help="its number, or 'keep' for the labels in use")


def add_merge_options(parser: ArgumentParser) -> None:
    parser.add_argument("other", metavar="OTHER", type=Path, help="their project, or its folder")


#: By name: what each does, and its own options.
REVIEW_COMMANDS = {
    "status": ("Say how far the labelling has come.", add_status_options),
    "review": (
        "List images, one a line: the path, the status, and the uncertainty or the flag's score.",
        add_review_options,
    ),
    "approve": ("Approve the stored labels of many images, as one action.", add_approve_options),
    "restore": (
        "List an image's approved versions and colleagues' versions or, with VERSION, use one.",
        add_restore_options,
    ),
    "merge": (
        "Take in a colleague's work on the same photos. Conflicts are queued, and nothing is lost.",
        add_merge_options,
    ),
}
