"""Telling a folder's format from its files, and listing the labels in it."""

import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from ..media import UnreadableImage
from ..media.folders import is_mask_folder, is_photo_folder
from .layouts import cdnet, coco, cvat, imagefolder, labelme, own, shadow_sets, voc, yolo
from .matching.names import MASK_SUFFIXES, find_files
from .reading.source import LabelsError, Listing, Source
from .reading.text_files import read_json
from .reading.zips import unpacked
from .writing.destination import MANIFEST_NAME

_SUFFIXES = (*MASK_SUFFIXES, ".json", ".jsonl", ".txt", ".xml", ".yaml", ".yml")


def _read_json_files(listing: Listing, format: str) -> Source:
    source = Source()
    for file in listing.ending(".json"):
        if re.search(r"(^|/)(captions|person_keypoints)_", file) or file.endswith(MANIFEST_NAME):
            continue
        with source.trying(file):
            content = read_json(listing.folder / file)
            if format == "coco" and coco.is_coco(content):
                coco.read(file, content, source)
            elif format == "labelme" and labelme.is_labelme(content):
                labelme.read(file, content, source, listing.folder)
            elif format == "coco" and labelme.is_labelme(content) and not source.labelled:
                break  # thousands more may follow
    return source


def _read_masks(listing: Listing) -> Source:
    return Source(listing.mask_files(listing.ending(*MASK_SUFFIXES)))


def _read_cvat(listing: Listing) -> Source:
    source = cvat.read(listing)
    return source if source.labelled or source.failures else voc.read(listing)


_DATASETS: dict[str, Callable[[Listing], Source]] = {
    "coco": lambda listing: _read_json_files(listing, "coco"),
    "labelme": lambda listing: _read_json_files(listing, "labelme"),
    "yolo": yolo.read,
    "yolo-semantic": yolo.read_semantic,
    "voc": voc.read,
    "cvat": cvat.read,
    "imagefolder": imagefolder.read,
    "sbu": shadow_sets.read_sbu,
    "istd": shadow_sets.read_istd,
    "cdnet": cdnet.read,
}
READERS = {"masks": _read_masks} | _DATASETS | {"cvat": _read_cvat}


@contextmanager
def open_labels(path: Path, format: str | None, photos: Collection[str]) -> Iterator[Source]:
    """The labels in a folder, a zip or one file, at a full path. ``photos`` are never masks."""
    if format and format not in READERS:
        raise LabelsError(f"The formats are {', '.join(READERS)}, not {format}.")
    if not path.exists():
        raise LabelsError(f"{path} does not exist.")
    with unpacked(path, (*_SUFFIXES, ".names")) as folder:
        try:
            source = _source(folder, format, photos)
        except UnreadableImage as error:
            raise LabelsError(f"{path}: {error}") from error
        if not source.labelled:
            kind = f"{format} labels" if format else "masks or dataset"
            reasons = [f"{file}: {why}" for file, why in list(source.failures.items())[:5]]
            raise LabelsError(" ".join([f"Found no {kind} in {path}.", *reasons]))
        yield source


def _source(path: Path, format: str | None, photos: Collection[str]) -> Source:
    if path.name == MANIFEST_NAME or path.suffix.lower() in (".yaml", ".yml"):
        path = path.parent
    if format is None and (source := own.read(path, READERS, _listing)):
        return source
    listing = _listing(path)
    if format is None:
        tried = {name: read(listing) for name, read in _DATASETS.items()}
        found = [name for name, source in tried.items() if source.labelled]
        if len(found) > 1:
            raise LabelsError(f"{path} holds labels as {' and '.join(found)}. Choose the format.")
        if found:
            return replace(tried[found[0]], format=found[0])
        for name in ("yolo-semantic", "imagefolder"):  # whose masks need the names that were lost
            if tried[name].failures:
                return tried[name]
        failures = {file: why for each in tried.values() for file, why in each.failures.items()}
        listing = _without_photos(listing, photos)
        if failures:  # it may be a damaged dataset, whose pictures are its photos
            listing = _without_namesakes(listing, photos)
        return replace(_read_masks(listing), failures=failures)
    listing = replace(_without_photos(listing, photos), is_stated=True)
    return replace(READERS[format](listing), format=format)


def _listing(path: Path) -> Listing:
    if path.is_dir():
        return Listing(path, find_files(path, _SUFFIXES))
    return Listing(path.parent, [path.name])


def _without_photos(listing: Listing, photos: Collection[str]) -> Listing:
    """Nor copies of them in ``images/`` beside ``masks/``, nor an export in a sub-folder."""
    exports = tuple(
        name.removesuffix(MANIFEST_NAME) for name in listing.ending(f"/{MANIFEST_NAME}")
    )
    files = [
        f
        for f in listing.files
        if str(listing.folder / f) not in photos and not f.startswith(exports)
    ]
    folders = {part for file in files for part in file.split("/")[:-1]}
    if any(map(is_mask_folder, folders)):
        of_photos = set(filter(is_photo_folder, folders))
        files = [file for file in files if not _is_in(file, of_photos)]
    return Listing(listing.folder, files)


def _without_namesakes(listing: Listing, photos: Collection[str]) -> Listing:
    names = {Path(photo).name for photo in photos}
    files = [
        file
        for file in listing.files
        if Path(file).name not in names or any(map(is_mask_folder, (listing.folder / file).parts))
    ]
    return Listing(listing.folder, files)


def _is_in(file: str, of_photos: set[str]) -> bool:
    folders = file.split("/")[:-1]
    return not of_photos.isdisjoint(folders) and not any(map(is_mask_folder, folders))
