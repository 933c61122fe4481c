"""What every format's writer is given, and what it gives back."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import cv2
import numpy as np

from ...labels import FIRST_OWN_CLASS, IGNORE, LIT
from ...project import LabelClass, Poses
from ..masks.levels import BACKGROUND, VOID, Value
from .file_names import unique_names

SPLITS = ("train", "val", "test")


@dataclass(frozen=True, eq=False)
class Example:
    #: A file stem that no other example of the export has.
    name: str
    #: Upright, like the labels.
    image: np.ndarray
    labels: np.ndarray
    #: The classes that the labels vouch for.
    classes: tuple[int, ...]
    #: The photo's own file, if that is a JPEG.
    jpeg: bytes | None = None
    #: The photo without its shadow, as a PNG that says that it was computed.
    shadow_free: bytes | None = None
    poses: Poses = ()


@dataclass
class Encoded:
    #: By their paths, in which ``{name}`` and ``{split}`` are filled in last. The photo comes
    #: first, and then the file that the labels are read back from, if each image has one.
    files: dict[str, bytes]
    #: This image's part of the files that all share, as anything that JSON holds.
    record: Any = None


@dataclass
class Entry:
    """An exported image, as the manifest and the shared files know it."""

    name: str
    source: str
    digest: str
    height: int
    width: int
    status: str
    origin: str
    strokes: int
    classes: list[int]
    #: By class id.
    pixels: dict[str, int]
    #: The IoU of the labels and their polygons.
    overlap: float | None = None
    #: For a clip's frame: the clip, the frame's number from 0 and, in a video, its time in seconds.
    clip: str | None = None
    frame: int | None = None
    time: float | None = None
    split: str = ""
    #: Each one's CRC-32, in the order of `Encoded.files`.
    files: dict[str, int] = field(default_factory=dict)
    record: Any = None

    @property
    def image(self) -> str:
        return next(iter(self.files))


#: Reads one split's entries from the disk, or with None all of them, each time that it is called.
Entries = Callable[[str | None], Iterator[Entry]]
#: Paths, each with its contents in pieces.
SharedFiles = Iterator[tuple[str, Iterable[bytes]]]


class Writer:
    """One format, for one list of classes. `encode` may run on any thread or process."""

    #: Whether the photos keep their depth, and each image has masks of just its own classes.
    is_archive: ClassVar[bool] = False
    has_polygons: ClassVar[bool] = False

    def __init__(self, classes: Sequence[LabelClass]) -> None:
        self.classes = list(classes)
        self.objects = [known.id for known in classes if known.id != LIT]
        wanted = [c.name.lower() if c.id < FIRST_OWN_CLASS else c.name for c in classes[1:]]
        #: By class id: distinct, and safe in a path or a list.
        self.names = dict(
            zip(
                [IGNORE, LIT, *self.objects],
                unique_names([VOID, BACKGROUND, *(name.lstrip("#") or "_" for name in wanted)]),
                strict=True,
            )
        )

    def encode(self, example: Example) -> Encoded:
        raise NotImplementedError

    def shared_files(self, entries: Entries, splits: Sequence[str]) -> SharedFiles:
        """``splits`` are those that hold an image."""
        return iter(())

    def places(self, entries: Entries) -> Iterator[dict[str, str]]:
        """What each image's paths are filled in with."""
        return ({"name": entry.name, "split": entry.split} for entry in entries(None))

    def read_back(self, labels: np.ndarray) -> np.ndarray:
        """What is left of the labels in this format."""
        return labels

    def legend(self) -> dict[Value, int]:
        """The class id of each value that this format's reader gives."""
        return {name: id for id, name in self.names.items()}

    def numbered(self, labels: np.ndarray, void: int = 255) -> np.ndarray:
        """Classes counted from the background's 0, without gaps."""
        return mapped(labels, {IGNORE: void} | {c.id: n for n, c in enumerate(self.classes)})


def mapped(labels: np.ndarray, values: dict[int, int], others: int = 0) -> np.ndarray:
    table = np.full(256, others, np.uint8)
    table[list(values)] = list(values.values())
    return cv2.LUT(labels, table)


def mask_of_classes(labels: np.ndarray, *ids: int) -> np.ndarray:
    return mapped(labels, dict.fromkeys(ids, 255))


def name_list(entries: Iterable[Entry]) -> Iterator[bytes]:
    return (f"{entry.name}\n".encode() for entry in entries)


def json_with_lists(head: dict[str, Any], **lists: Iterable[Any]) -> Iterator[bytes]:
    """ASCII, as some readers open it in the locale's encoding. The lists are never held whole."""
    yield json.dumps(head, indent=1).removesuffix("\n}").encode()
    for name, items in lists.items():
        yield f',\n "{name}": ['.encode()
        for index, item in enumerate(items):
            yield f"{',' * bool(index)}\n  {json.dumps(item)}".encode()
        yield b"\n ]"
    yield b"\n}\n"
