"""Which files under a folder are photos and videos, and in what order."""

import os
import re
import unicodedata
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path

from .errors import as_text
from .tiff import has_more_pages

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".jfif", ".png", ".tif", ".tiff", ".bmp", ".webp")
VIDEO_SUFFIXES = (".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mts", ".m2ts")
_OTHER_SUFFIXES = (
    *(".heic", ".heif", ".hif", ".avif", ".jxl", ".jp2", ".gif", ".exr", ".pgm", ".ppm"),
    *(".dng", ".cr2", ".cr3", ".nef", ".arw", ".raf", ".orf", ".rw2"),
    *(".wmv", ".flv", ".mpg", ".mpeg", ".3gp", ".ogv"),
)

# A mask folder is only taken for one beside a photo folder: alone, it may hold photos of masks.
_PHOTO_FOLDER = re.compile(r"(.*[ _-]|shadow|jpeg)?(images?|imgs?|photos?|frames)|input", re.I)
_MASK_FOLDER = re.compile(
    r"(.*[ _-]|shadow)?(masks?|labels?|gt|(ground)?truth|annotations?|strokes|scribbles)"
    r"|segmentation(class|object)",
    re.I,
)
# ISTD keeps photos in train_A, masks in train_B and shadow-free photos in train_C.
_ISTD_COMPANION = re.compile(r"(.*_)[BC](_fixed.*)?")
_MASK_OF = re.compile(r"(.+?)[ ._-](mask|label|gt|seg|pred)s?\.\w+", re.I)


@dataclass
class Found:
    """Paths are relative to the folder that was searched, with forward slashes."""

    #: Each photo's size in bytes.
    images: dict[str, int] = field(default_factory=dict)
    videos: dict[str, int] = field(default_factory=dict)
    #: The marker files that kept a sub-folder out.
    markers: list[str] = field(default_factory=list)
    closed_folders: list[str] = field(default_factory=list)
    #: Photos and videos in formats that are not read, without a twin in one that is.
    unsupported: list[str] = field(default_factory=list)
    with_more_pages: list[str] = field(default_factory=list)

    @property
    def remarks(self) -> dict[str, list[str]]:
        """What is there and cannot be labelled: the files, by what to say of them."""
        return {
            "Left out until converted to JPEG, PNG, TIFF or MP4": sorted(self.unsupported),
            "Only the first page is opened (save each other page as a file) of": sorted(
                self.with_more_pages
            ),
        }

    def add(self, name: str, path: Path | os.DirEntry[str]) -> None:
        (self.videos if is_video(name) else self.images)[name] = path.stat().st_size
        if name.lower().endswith((".tif", ".tiff")) and has_more_pages(Path(path)):
            self.with_more_pages.append(name)


def find_one(file: Path) -> Found:
    found = Found()
    found.add(file.name, file)
    return found


def find_images(folder: Path, markers: Collection[str] = ()) -> Found:
    """Search ``folder`` and its sub-folders, except those with a file named in ``markers``."""
    found = Found()
    visited = set()
    waiting = [""]
    while waiting:
        prefix = waiting.pop(0)
        try:
            real = (folder / prefix).resolve()
            if real in visited:  # links may form a loop
                continue
            visited.add(real)
            entries = [entry for entry in os.scandir(real) if not is_hidden(entry.name)]
        except OSError:
            found.closed_folders.append(prefix or ".")
            continue
        if prefix and (marks := [prefix + e.name for e in entries if e.name in markers]):
            found.markers += marks
            continue
        folders = sorted(entry.name for entry in entries if _passes(entry.is_dir))
        if any(map(is_photo_folder, folders)):
            folders = [name for name in folders if not is_mask_folder(name)]
        waiting += [f"{prefix}{name}/" for name in folders if not _is_companion(name, folders)]
        _add_files(found, prefix, [entry for entry in entries if _passes(entry.is_file)], folders)
    return found


def _passes(test: Callable[[], bool]) -> bool:
    try:
        return test()
    except OSError:  # a link that loops, or leads into a closed folder
        return False


def _add_files(
    found: Found, prefix: str, files: list[os.DirEntry[str]], folders: list[str]
) -> None:
    stems = {_stem(file.name) for file in files if file.name.lower().endswith(IMAGE_SUFFIXES)}
    for file in files:
        name = file.name
        if is_video(name):
            found.add(prefix + name, file)
        elif (mask := _MASK_OF.fullmatch(name)) and mask[1].casefold() in stems:
            continue
        elif name.lower().endswith(_OTHER_SUFFIXES) and _stem(name) not in stems:
            found.unsupported.append(prefix + name)
        elif name.lower().endswith(IMAGE_SUFFIXES) and not (
            name.startswith("ROI.") and "input" in folders  # CDnet's
        ):
            found.add(prefix + name, file)


def _stem(name: str) -> str:
    return name.rpartition(".")[0].casefold()


def is_video(name: str) -> bool:
    return name.lower().endswith(VIDEO_SUFFIXES)


def is_photo_folder(name: str) -> bool:
    return bool(_PHOTO_FOLDER.fullmatch(name))


def is_mask_folder(name: str) -> bool:
    return bool(_MASK_FOLDER.fullmatch(name))


def _is_companion(name: str, folders: list[str]) -> bool:
    match = _ISTD_COMPANION.fullmatch(name)
    return bool(match and match[1] in ("train_", "test_", "val_") and f"{match[1]}A" in folders)


def natural_order(path: str) -> tuple[list[str | int], str]:
    """A sort key that puts ``frame2`` before ``frame10`` and keeps each folder together."""
    parts = re.split(r"(\d+)", path.rpartition(".")[0].casefold().replace("/", "\0"))
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], path


def composed(name: str) -> str:
    """macOS stores accents and Korean syllables in pieces, so names are compared in this form."""
    return unicodedata.normalize("NFC", name)


def is_text(name: str) -> bool:
    return name == as_text(name)


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name in ("__MACOSX", "@eaDir", "$RECYCLE.BIN")
