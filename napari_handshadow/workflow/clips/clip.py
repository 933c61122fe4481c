"""A video or a folder of frames, with its items."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from ...media import FrameFolder, Frames, open_video
from ...project import Item, Status
from ..wording import counted


class Clip:
    """A frame's number is its place in `items` and in `frames`, from 0."""

    def __init__(self, root: Path, name: str, items: list[Item]) -> None:
        #: The `Item.clip` of its frames.
        self.name, self.items, self._root = name, items, root
        self._numbers = {item.id: number for number, item in enumerate(items)}

    @property
    def is_video(self) -> bool:
        return self.items[0].is_in_video

    @property
    def title(self) -> str:
        """Its path, without a slash at the end."""
        return self._root.name if self.name == "./" else self.name.removesuffix("/")

    @property
    def frames(self) -> Frames:
        """Raises `UnreadableImage` if the video is gone. It may be shorter than `items` by now."""
        return open_video(self._root / self.name) if self.is_video else self._folder

    @property
    def keyframes(self) -> set[int]:
        taught = Status.EDITED, Status.APPROVED
        return {number for number, item in enumerate(self.items) if item.status in taught}

    def number_of(self, item: Item) -> int:
        return self._numbers[item.id]

    def number_by_id(self, id: int) -> int | None:
        """None for an item that is not one of its frames."""
        return self._numbers.get(id)

    @cached_property
    def _folder(self) -> FrameFolder:
        return FrameFolder([self._root / item.path for item in self.items])


def clips_of(root: Path, items: Iterable[Item]) -> dict[str, Clip]:
    by_clip = defaultdict(list)
    for item in items:
        if item.clip:
            by_clip[item.clip].append(item)
    return {name: Clip(root, name, frames) for name, frames in by_clip.items()}


def frames(count: int) -> str:
    return counted(count, "frame")
