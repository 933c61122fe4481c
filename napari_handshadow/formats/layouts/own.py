"""Reading one of our exports back, exactly, by its manifest.

The format's own files are what is read, since another tool may have corrected them. Where they
still say what was exported, ``exact-labels/`` adds what the format could not hold.
"""

import zlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from posixpath import basename
from typing import Any

import numpy as np

from ...labels import LIT
from ...media import UnreadableImage, composed, is_video, read_photo
from ...media.errors import as_text
from ...project import LabelClass, ProjectError
from ...project.classes import check_classes
from ..masks.drawing import checked_shape
from ..masks.legend import Legend, class_ids
from ..masks.levels import distinct, positions
from ..masks.mask_file import Mask, read_mask
from ..reading.source import Labelled, Listing, Shape, Source, class_name, whole
from ..reading.text_files import faults_explained, naming, read_json
from ..writers import WRITERS
from ..writing.destination import MANIFEST_NAME
from ..writing.training_set import EXACT_FOLDER, folded
from ..writing.writer import Writer

Readers = Mapping[str, Callable[[Listing], Source]]


def photos_of(folder: Path) -> set[str] | None:
    """The `composed` paths of the photos of the export in ``folder``; None if there is none."""
    with suppress(UnreadableImage), faults_explained():
        return {composed(entry["image"]) for entry in read_json(folder / MANIFEST_NAME)["images"]}
    return None


def read(path: Path, readers: Readers, listing_of: Callable[[Path], Listing]) -> Source | None:
    """None unless ``path`` is an export, or a part of one that holds its labels."""
    root = next((f for f in (path, *path.parents[:3]) if (f / MANIFEST_NAME).is_file()), None)
    if root is None:
        return None
    with naming(MANIFEST_NAME):
        source = _source(root, read_json(root / MANIFEST_NAME), readers, listing_of(root))
    if path != root:
        source.labelled = [x for x in source.labelled if (root / x.file).is_relative_to(path)]
        source.failures.clear()
    return source if source.labelled or path == root else None


def _source(root: Path, manifest: dict[str, Any], readers: Readers, listing: Listing) -> Source:
    format = manifest["format"]
    if format not in WRITERS:
        raise UnreadableImage(f"An export in the format {format} holds no labels.")
    classes = list(map(_class, manifest["classes"]))
    try:
        check_classes(classes)
    except ProjectError as error:
        raise UnreadableImage(str(error)) from error
    if len({known.id for known in classes}) < len(classes):
        raise UnreadableImage("Two of its classes have the same id.")
    written = [c for c, given in zip(classes, manifest["classes"], strict=True) if given["written"]]
    writer = WRITERS[format](written)
    if writer.is_archive:
        files = [name for name in listing.files if name.startswith("labels/")]
        theirs = Source([Labelled(f, f, partial(_ids, root / f)) for f in files])
    else:
        theirs = readers[format](listing)
    by_file = {composed(labelled.file): labelled for labelled in theirs.labelled}
    by_photo = {composed(basename(labelled.name)): labelled for labelled in theirs.labelled}
    source = Source(classes=classes, failures=theirs.failures, format=format)
    for entry in manifest["images"]:
        name, photo = composed(as_text(entry["name"])), composed(entry["image"])
        checksums = {composed(file): checksum for file, checksum in entry["files"].items()}
        if format == "coco":  # whose images share their files
            found = by_photo.get(basename(photo))
        else:
            found = next((by_file[file] for file in checksums if file in by_file), None)
        if found is None:
            source.failures.setdefault(name, "Its labels are missing from the export.")
            continue
        exact = f"{EXACT_FOLDER}/{name}.png"
        on_disk = listing.find(exact)
        if exact in checksums and not on_disk:
            source.failures[exact] = "The file is missing. Choose the format to import without it."
            continue
        shape = checked_shape(entry["height"], entry["width"])
        source.labelled.append(
            Labelled(
                f"{name}.png",
                found.file,
                partial(_load, found, writer, root / on_disk if on_disk else None, shape),
                paths=(photo, str(entry["source"])),
                is_its_photo=partial(_is_its_photo, entry["digest"], checksums[photo]),
                vouches=tuple(map(whole, entry["classes"])),
            )
        )
    return source


def _class(given: dict[str, Any]) -> LabelClass:
    name = class_name(given["name"])
    return LabelClass(whole(given["id"]), as_text(given["uuid"]), name, str(given["colour"]))


def _is_its_photo(digest: str, checksum: int, path: Path, found: str) -> bool:
    return found == digest or (
        not is_video(path.name) and zlib.crc32(path.read_bytes()) == checksum
    )


def _ids(path: Path, shape: Shape) -> Mask:
    return read_mask(path, is_exact=True)


def _load(found: Labelled, writer: Writer, exact: Path | None, shape: Shape, _: Shape) -> Mask:
    """With the exporting project's class ids as its values."""
    labels = class_ids(found.load(shape), Legend(LIT, classes=writer.legend()))
    if exact:
        original = read_photo(exact).pixels
        if original.shape == labels.shape:
            labels = np.where(
                labels == writer.read_back(folded(original, writer)), original, labels
            )
    used = distinct(labels)
    return Mask(positions(labels, used), tuple(used.tolist()))
