"""What a project stores, as values."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any
from uuid import uuid4

import imagecodecs
import numpy as np

from .database import DamagedLabels
from .poses import Poses


class Status(StrEnum):
    NEW = "new"
    SUGGESTED = "suggested"
    EDITED = "edited"
    APPROVED = "approved"
    SKIPPED = "skipped"

    @property
    def is_finished(self) -> bool:
        return self in (Status.APPROVED, Status.SKIPPED)


class Origin(StrEnum):
    """Where the pixels came from that the user's marks correct."""

    SUGGESTION = "suggestion"
    BLANK = "blank"
    IMPORT = "import"
    APPROVAL = "approval"
    #: The user's labels, with umbra and penumbra taken from their matte.
    MATTE = "matte"
    #: The user's labels, with their outline moved to the photo's edges.
    SNAP = "snap"

    @property
    def is_users_work(self) -> bool:
        return self in (Origin.APPROVAL, Origin.MATTE, Origin.SNAP)

    @property
    def follows_settings(self) -> bool:
        return self in (Origin.SUGGESTION, Origin.BLANK)


#: A method, with the brightness bandwidth and contour ratio; None stands for the method's own.
Choice = tuple[str, float | None, float | None]
#: The matte's likelihood, prior, image smoothness and matte smoothness.
DEFAULT_WEIGHTS = (1.0, 1.0, 1.0, 1.0)


@dataclass(frozen=True)
class Settings:
    #: The photos' folder, relative to the project file's or absolute.
    root: str = "."
    suggestions: bool = True
    bandwidth: float = 1.0
    method: str = "auto"
    brightness_bandwidth: float | None = None
    contour_ratio: float | None = None
    #: Other project files, whose approved images this one learns from too. Written like ``root``.
    teachers: tuple[str, ...] = ()
    #: Folders whose images are frames, each ending in a slash or empty for the root. Each of their
    #: sub-folders is a clip of its own.
    clips: tuple[str, ...] = ()
    clip_method: str = "auto"
    #: Whether hands get keypoints, and whether the editor looks for gestures in clips.
    keypoints: bool = False
    gestures: bool = False
    #: The id of the item that was open last.
    last_item: int | None = None

    @property
    def choice(self) -> Choice:
        return self.method, self.brightness_bandwidth, self.contour_ratio

    @property
    def clip_choice(self) -> Choice:
        return f"clip:{self.clip_method}", None, None


@dataclass
class Item:
    """One frame of one source."""

    id: int
    #: Relative to the project's root, with forward slashes.
    path: str
    #: Counted from 0 in a video. An image's is 0, also in a folder of frames.
    frame: int
    status: Status
    #: The `path` of its video, or its folder of frames with a slash; None for a photo.
    clip: str | None = None

    @property
    def is_in_video(self) -> bool:
        return self.clip == self.path

    @property
    def name(self) -> str:
        """What users know it by, such as ``a.jpg`` or ``walk.mp4#12``."""
        return f"{self.path}#{self.frame}" if self.is_in_video else self.path


@dataclass(frozen=True)
class Packed:
    """A 2-D uint8 array, compressed: a long history of large masks takes little memory."""

    shape: tuple[int, int]
    data: bytes = field(repr=False)

    @classmethod
    def of(cls, array: np.ndarray) -> "Packed":
        data = imagecodecs.zstd_encode(np.ascontiguousarray(array, np.uint8), level=1)  # type: ignore[arg-type]
        return cls((array.shape[0], array.shape[1]), bytes(data))

    @property
    def hash(self) -> str:
        return hashlib.sha256(repr(self.shape).encode() + self.data).hexdigest()

    def unpack(self) -> np.ndarray:
        try:
            array = np.empty(self.shape, np.uint8)
            size = len(imagecodecs.zstd_decode(self.data, out=array.reshape(-1).data))
        except (RuntimeError, ValueError, MemoryError) as error:
            raise DamagedLabels from error
        if size != array.size:
            raise DamagedLabels
        return array


@dataclass(frozen=True)
class Annotation:
    """All that decides one image's labels and its matte."""

    status: Status = Status.NEW
    origin: Origin = Origin.SUGGESTION
    #: The hash of the file that these labels were made on.
    digest: str | None = None
    #: The classes that ``start`` was made for.
    classes: tuple[int, ...] = ()
    bandwidth: float = 1.0
    choice: Choice = Settings().choice
    #: The method that these labels began from, if any, and the fingerprint of what it had learned.
    method: str | None = None
    model: str | None = None
    stroke_count: int = 0
    #: Of a frame's suggestion, from 0 to 1.
    uncertainty: float | None = None
    #: The labels that the marks correct, frozen at the first edit, and a suggestion's confidence.
    start: Packed | None = None
    confidence: Packed | None = None
    strokes: Packed | None = None
    pins: Packed | None = None
    #: The pixels last approved, the classes that they vouch for, and the method that they
    #: began from. Later edits leave them alone.
    approved: Packed | None = None
    approved_classes: tuple[int, ...] = ()
    approved_method: str | None = None
    #: For removing the shadow: the four weights, and the spots marked as still wrong.
    weights: tuple[float, ...] = DEFAULT_WEIGHTS
    flaws: Packed | None = None
    #: The disputes and conflicts that the user has ruled on, each by what it is about.
    settled: tuple[str, ...] = ()
    #: The hands' poses, frozen at their first edit. Until then None, and they follow the mask.
    poses: Poses | None = None
    #: Those last approved. None if nobody has checked the keypoints, and () if there is no hand.
    approved_poses: Poses | None = None

    @property
    def has_marks(self) -> bool:
        return self.strokes is not None or self.pins is not None

    @property
    def holds_work(self) -> bool:
        """Whether the user has done anything to it. A suggestion or an import is not their work."""
        is_open = self.status in (Status.NEW, Status.SUGGESTED)
        has_removal = self.flaws or self.weights != DEFAULT_WEIGHTS
        has_poses = self.poses is not None
        return not is_open or bool(self.has_marks or self.approved or has_removal or has_poses)

    @property
    def is_untouched(self) -> bool:
        """Whether it holds at most a suggestion: no work, and no import."""
        return self.origin.follows_settings and not self.holds_work


def new_uuid() -> str:
    return str(uuid4())


@dataclass(frozen=True)
class Revision:
    """One state of one item. ``parent``, ``undo`` and ``redo`` are other revisions' UUIDs."""

    item: int
    annotation: Annotation
    parent: str | None = None
    #: The states that Undo and Redo bring back from here, each as a new revision.
    undo: str | None = None
    redo: str | None = None
    #: Shared by the revisions that one gesture made.
    action: str = field(default_factory=new_uuid)
    uuid: str = field(default_factory=new_uuid)

    @property
    def is_automatic(self) -> bool:
        """A stored suggestion that nobody has touched, which a better one may replace."""
        state = self.annotation.status, self.annotation.origin, self.undo, self.redo
        return state == (Status.SUGGESTED, Origin.SUGGESTION, None, None)


@dataclass(frozen=True)
class Approval:
    """An item's approved labels, without their pixels."""

    item: int
    #: The hashes of the photo's file and of the labels.
    digest: str
    labels: str
    classes: tuple[int, ...]


def with_tuples(values: Mapping[str, Any]) -> dict[str, Any]:
    """JSON has only lists."""
    return {name: tuple(v) if isinstance(v, list) else v for name, v in values.items()}
