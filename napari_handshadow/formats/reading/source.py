"""What every format's reader is given, and what it gives back."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import Any

from ...limits import MAX_DECLARED_CLASSES, MAX_NAME_LENGTH
from ...media import UnreadableImage, composed, is_hidden
from ...media.errors import as_text
from ...project import LabelClass
from ..masks.levels import Value
from ..masks.mask_file import Mask, read_mask
from ..matching.names import MASK_SUFFIXES
from .text_files import faults_explained

Shape = tuple[int, int]

#: How the files end that tell of a dataset as a whole.
_SIDE_FILES = (
    ".yaml",
    ".yml",
    ".names",
    "id2label.json",
    "classes.txt",
    "names.txt",
    "map.txt",
    "roi.txt",
)
#: The folders within a dataset, whose files of class names lie further up.
_INNER_FOLDER = re.compile(
    r"labels|masks|groundtruth|segmentation\w+|obj_\w+_data|(train|val|test)(ing|id|idation|\d*)",
    re.I,
)


class LabelsError(Exception):
    """The labels cannot be imported. The message is in words for the user."""


@dataclass(frozen=True, slots=True)
class Labelled:
    """One image's labels, not read yet."""

    #: A relative path whose name leads to the image.
    name: str
    #: The file that holds the labels.
    file: str
    #: Takes the photo's shape, which only some formats need. Raises `UnreadableImage`.
    load: Callable[[Shape], Mask]
    #: Whether ``name`` is the photo's own, extension and all.
    is_photo: bool = False
    #: In our own exports: the paths that the photo has had, a check of a photo's path and hash,
    #: and the ids of the classes that the labels vouch for.
    paths: tuple[str, ...] = ()
    is_its_photo: Callable[[Path, str], bool] | None = None
    vouches: tuple[int, ...] | None = None

    @property
    def title(self) -> str:
        photo = self.name.rpartition("/")[2]
        is_evident = not self.is_photo or Path(photo).stem == Path(self.file).stem
        return self.file if is_evident else f"{photo} in {self.file}"


@dataclass
class Source:
    labelled: list[Labelled] = field(default_factory=list)
    #: The names of the classes that the dataset declares, used or not.
    names: set[str] = field(default_factory=set)
    #: The class of two-valued masks, where the format says so.
    foreground: int | None = None
    #: The classes of the project that exported it.
    classes: list[LabelClass] = field(default_factory=list)
    #: The reason, by the file's path.
    failures: dict[str, str] = field(default_factory=dict)
    format: str = "masks"

    @contextmanager
    def trying(self, file: str) -> Iterator[None]:
        """A fault leaves out all that the file gave, and no other file."""
        count = len(self.labelled)
        try:
            with faults_explained():
                yield
        except UnreadableImage as error:
            del self.labelled[count:]
            self.failures[file] = str(error)


@dataclass(frozen=True)
class Listing:
    folder: Path
    #: Relative, with forward slashes.
    files: list[str]
    #: The user has named the format, so its masks count in a folder of any name.
    is_stated: bool = False
    _contents: dict[Path, list[str]] = field(default_factory=dict)

    def find(self, name: str) -> str | None:
        """The file that a table or a manifest names, as it is spelled on the disk."""
        return self._by_composed_name.get(composed(name))

    @cached_property
    def _by_composed_name(self) -> dict[str, str]:
        return {composed(name): name for name in self.files}

    def ending(self, *suffixes: str) -> list[str]:
        return [name for name in self.files if name.lower().endswith(suffixes)]

    def masks_in(self, is_wanted: Callable[[str], bool]) -> list[str]:
        """The pictures in or under any folder whose lower-case name is wanted."""
        pictures = self.ending(*MASK_SUFFIXES)
        wanted = [
            name
            for name in pictures
            if any(map(is_wanted, f"{self.folder.name}/{name}".lower().split("/")[:-1]))
        ]
        return pictures if self.is_stated and not wanted else wanted

    def near(self, file: str) -> Iterator[Path]:
        """The files in the folder of ``file``, and then in those above it in the dataset."""
        for folder in (f for f in (self.folder / file).parents if f.is_relative_to(self._top)):
            if folder not in self._contents:
                self._contents[folder] = []
                with suppress(OSError), os.scandir(folder) as entries:
                    names = (e.name for e in entries if e.name.lower().endswith(_SIDE_FILES))
                    self._contents[folder] = sorted(n for n in names if not is_hidden(n))
            yield from (folder / name for name in self._contents[folder])

    @cached_property
    def _top(self) -> Path:
        """The dataset's own folder, also where the user has named one such as ``labels/val``."""
        outwards = (self.folder, self.folder.parent)
        inner = [folder for folder in outwards if _INNER_FOLDER.fullmatch(folder.name)]
        return inner[-1].parent if inner else self.folder

    def beside(self, file: str, *names: str) -> Path | None:
        """The nearest file with one of these lower-case names."""
        return next((path for path in self.near(file) if path.name.lower() in names), None)

    def mask_files(
        self, files: Iterable[str], names: Mapping[Value, str] | None = None
    ) -> list[Labelled]:
        return [Labelled(file, file, partial(_load, self.folder, file, names)) for file in files]


def _load(folder: Path, file: str, names: Mapping[Value, str] | None, shape: Shape) -> Mask:
    path = folder / file
    return read_mask(path) if names is None else read_mask(path, is_exact=True).named(names)


def class_name(given: object) -> str:
    if not isinstance(given, str | int | float) or not (name := str(given).strip()):
        raise UnreadableImage("A class in it has no name.")
    if len(name) > MAX_NAME_LENGTH:
        raise UnreadableImage(f"A class's name is longer than {MAX_NAME_LENGTH} letters.")
    return composed(as_text(name))


def check_class_count(classes: Sized) -> None:
    if len(classes) > MAX_DECLARED_CLASSES:
        raise UnreadableImage(f"It lists more than {MAX_DECLARED_CLASSES:,} classes.")


def whole(number: Any) -> int:
    return round(float(number))


def relative_name(text: object) -> str:
    """A dataset's path for an image. It is only ever compared with names, never opened."""
    parts = PurePosixPath(as_text(str(text)).strip().replace("\\", "/")).parts
    return "/".join(part for part in parts if part not in ("/", ".."))
