"""What every format's reader is given, and what it gives back."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from ..media import UnreadableImage
from ..media.images import MAX_PIXELS
from ..project import LabelClass
from .levels import BACKGROUND, Value, distinct, positions
from .mask_file import Mask, read_mask
from .matching import MASK_SUFFIXES

Shape = tuple[int, int]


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
        holds_many = self.is_photo and self.file.lower().endswith((".json", ".xml"))
        return f"{self.name.rpartition('/')[2]} in {self.file}" if holds_many else self.file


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


@dataclass(frozen=True)
class Listing:
    folder: Path
    #: Relative, with forward slashes.
    files: list[str]
    #: The user has named the format, so its masks count in a folder of any name.
    is_stated: bool = False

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

    def beside(self, file: str, *names: str) -> Path | None:
        """The nearest file so named, in the folder of ``file`` or up to three above."""
        folders = (self.folder / file).parents[:4]
        return next((f / name for f in folders for name in names if (f / name).is_file()), None)

    def mask_files(
        self, files: Iterable[str], names: Mapping[Value, str] | None = None
    ) -> list[Labelled]:
        return [Labelled(file, file, partial(_load, self.folder, file, names)) for file in files]


def _load(folder: Path, file: str, names: Mapping[Value, str] | None, shape: Shape) -> Mask:
    path = folder / file
    return read_mask(path) if names is None else read_mask(path, is_exact=True).named(names)


class Drawing:
    """Shapes of named classes, each over the earlier ones."""

    def __init__(self, height: object, width: object) -> None:
        self.shape = whole(height), whole(width)
        if min(self.shape) < 1 or self.shape[0] * self.shape[1] > MAX_PIXELS:
            raise UnreadableImage(f"It gives the image's size as {width} × {height}.")
        self.codes = np.zeros(self.shape, np.uint8)
        self._names = [BACKGROUND]

    def code(self, name: object) -> int:
        if str(name) not in self._names:
            if len(self._names) > 255:
                raise UnreadableImage("It has more than 255 classes.")
            self._names.append(str(name))
        return self._names.index(str(name))

    def paste(self, name: object, inside: np.ndarray, top: int = 0, left: int = 0) -> None:
        inside = inside[max(0, -top) :, max(0, -left) :]
        window = self.codes[max(0, top) :, max(0, left) :][: inside.shape[0], : inside.shape[1]]
        window[inside[: window.shape[0], : window.shape[1]]] = self.code(name)

    def mask(self) -> Mask:
        used = distinct(self.codes)
        return Mask(positions(self.codes, used), tuple(self._names[code] for code in used))


def whole(number: Any) -> int:
    return round(float(number))


def read_json(path: Path) -> Any:
    with faults_explained():
        return json.loads(path.read_bytes())


def read_lines(path: Path) -> list[str]:
    with faults_explained():
        return path.read_text("utf-8-sig").splitlines()


def relative_name(text: object) -> str:
    """A dataset's path for an image. It is only ever compared with names, never opened."""
    parts = PurePosixPath(str(text).strip().replace("\\", "/")).parts
    return "/".join(part for part in parts if part not in ("/", ".."))


@contextmanager
def faults_explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UnreadableImage(f"The file cannot be read: {error.strerror or error}.") from error
    except UnicodeError as error:
        raise UnreadableImage("The file is not UTF-8 text. Save it as UTF-8.") from error
    except json.JSONDecodeError as error:
        raise UnreadableImage(f"The file is not valid JSON: {error}.") from error
    except KeyError as error:
        raise UnreadableImage(f"It lacks {error}.") from error
    except (
        ArithmeticError,
        AttributeError,
        IndexError,
        RecursionError,
        SyntaxError,
        TypeError,
        ValueError,
    ) as error:
        raise UnreadableImage(f"It does not follow the format: {error}.") from error
