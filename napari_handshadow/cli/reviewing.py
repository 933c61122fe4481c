"""``status``, ``review``, ``approve``, ``restore`` and ``merge``."""

import json
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from itertools import islice
from pathlib import Path

from ..formats.writing.contact_sheet import MOST_TILES, TILE_SIZE, contact_sheet
from ..project import ProjectError
from ..project.location import full_path
from ..workflow.batches.batch import images
from ..workflow.batches.suggesting import suggest_all
from ..workflow.review.api import Review
from ..workflow.review.versions import describe
from .console import conclude, plain, progress_bar, show, tell, tell_about
from .suggesting import learned_for_drafts


def status(arguments: Namespace) -> int:
    with _opened(arguments) as review:
        found = review.status()
    show(json.dumps(asdict(found), default=str, indent=2) if arguments.json else found)
    return 0


def review(arguments: Namespace) -> int:
    if arguments.limit is not None and arguments.limit < 1:
        raise ProjectError("--limit takes a number from 1 up.")
    if (sheet := arguments.sheet) and (
        sheet.exists() or sheet.suffix.lower() not in (".jpg", ".jpeg")
    ):
        raise ProjectError(f"--sheet takes the name of a new .jpg file, which {sheet} is not.")
    failures: dict[str, str] = {}
    where = {"jobs": arguments.jobs, "scheduler": arguments.scheduler}
    with _opened(arguments) as opened:
        if sheet and full_path(sheet).is_relative_to(opened.dataset.project.root):
            raise ProjectError(f"{sheet} would be taken for a photo. Put it in another folder.")
        if arguments.check:
            with progress_bar("Checking") as progress:
                checked = opened.find_disputes(progress=progress, **where)
            tell(str(checked))
            failures |= checked.failures
        if arguments.order != "name":
            with progress_bar("Rating") as progress:
                failures |= opened.rate(progress=progress, **where).failures
        listed = opened.images(arguments.show, arguments.order)
        listed = dict(islice(listed.items(), arguments.limit))
        if sheet and listed:
            failures |= _write_sheet(opened, list(listed)[:MOST_TILES], sheet)
        statuses = {item.name: item.status for item in opened.dataset.items}
    for path, score in listed.items():
        print(plain(path), statuses[path], *([] if score is None else [f"{score:.3f}"]), sep="\t")
    for path, reason in failures.items():
        tell(f"{path}: {reason}")
    return 1 if failures else 0


def approve(arguments: Namespace) -> int:
    if bool(arguments.images) == arguments.undo:
        raise ProjectError("Name the images to approve, or give --undo alone.")
    with _opened(arguments) as opened:
        if arguments.undo:
            print(f"Took back the approval of {images(len(opened.undo_approving()))}.")
            return 0
        with progress_bar("Approving") as progress:
            shown = opened.thumbnails(
                arguments.images, size=(1, 1), as_stored=True, progress=progress
            )
            summary = opened.approve(shown)
        summary.failures |= opened.failures
    return conclude(summary, summary.failures)


def restore(arguments: Namespace) -> int:
    image, chosen = arguments.image, arguments.version
    with _opened(arguments) as opened:
        versions = {str(number): each for number, each in enumerate(opened.versions(image), 1)}
        if chosen not in (None, "keep", *versions):
            raise ProjectError(f"{image} has no version {chosen}. Leave VERSION out to list them.")
        if chosen:
            opened.restore(image, versions.get(chosen))
        head = opened.dataset.project.revisions.head(opened.item(image).id)
    if not (head and versions):
        print(f"{image} has no approved version.")
        return 0
    for number, version in versions.items():
        print(number, plain(describe(version, head.annotation)), sep="\t")
    return 0


def merge(arguments: Namespace) -> int:
    with _opened(arguments) as opened, progress_bar("Merging") as progress:
        summary = opened.merge(arguments.other, progress=progress)
    code = conclude(summary, summary.failures)
    if summary.conflicts:
        tell("Settle conflicts in the editor, under Review, or with 'handshadow restore'.")
    return code


@contextmanager
def _opened(arguments: Namespace) -> Iterator[Review]:
    source = arguments.source or arguments.project or Path()
    with Review(source, arguments.project, arguments.clip) as opened:
        tell_about(opened.dataset)
        yield opened


def _write_sheet(opened: Review, paths: list[str], file: Path) -> dict[str, str]:
    """The suggestions on it are stored first, so that ``approve`` takes the very same."""
    dataset = replace(opened.dataset, items=[opened.item(path) for path in paths])
    with progress_bar("Drawing") as progress:
        suggest_all(dataset, learned_for_drafts(dataset), progress)
        shown = opened.thumbnails(paths, as_stored=True, size=TILE_SIZE, progress=progress)
        tiles = [("", proof.item.name, proof.picture.tobytes()) for proof in shown]
    opened.dataset.read_statuses()
    if tiles:
        file.write_bytes(contact_sheet(tiles))
    return opened.failures
