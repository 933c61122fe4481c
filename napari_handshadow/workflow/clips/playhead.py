"""Where the user is in a clip: the open frame, the selected ones, and playing."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from ...media import UnreadableImage
from ...project import Item
from .clip import Clip

if TYPE_CHECKING:
    from ..editing.session import Session

SELECT_FIRST = "Select frames first: hold Shift and drag along the timeline."
_REST_SECONDS = 0.4


class Playhead:
    def __init__(self, session: "Session", wake: Callable[[], None]) -> None:
        #: The clip of the open item, and that item's number in it.
        self.clip: Clip | None = None
        self.number = 0
        self.selection: range | None = None
        self.is_playing = False
        self._session, self._wake = session, wake
        #: Where a selection that follows the open frame began.
        self._anchor: int | None = None
        self._rest: threading.Timer | None = None

    @property
    def is_at_rest(self) -> bool:
        """Whether the user has stayed on the frame for a moment. ``wake`` is called when so."""
        return self._rest is None and not self.is_playing

    def note_shown(self, item: Item) -> None:
        clip = self._session.dataset.clips.get(item.clip or "")
        if clip is not self.clip:
            self.clip, self.is_playing = clip, False
            self.deselect()
        self.number = clip.number_of(item) if clip else 0
        if (anchor := self._anchor) is not None:
            self.select(anchor, self.number)
            self._anchor = anchor
        self._await_rest()

    def close(self) -> None:
        if self._rest:
            self._rest.cancel()

    def go_to(self, number: int, clip: Clip | None = None) -> None:
        """A frame that the list's filter leaves out brings the whole list back."""
        session, clip = self._session, clip or self.clip
        if clip is None:
            return
        item = clip.items[min(max(number, 0), len(clip.items) - 1)]
        if session.place_of(item.id) is None:
            session.arrange(session.dataset.items, "all", stay=True)
        session.go_to(session.place_of(item.id) or 0)

    def go_to_keyframe(self, direction: int) -> None:
        """The nearest after (1) or before (-1) the open frame, or else that end of the clip."""
        if clip := self.clip:
            ahead = [number for number in clip.keyframes if (number - self.number) * direction > 0]
            end = direction * len(clip.items)
            self.go_to(min(ahead, key=lambda number: number * direction, default=end))

    def select(self, first: int, last: int) -> None:
        """Both are included, in either order."""
        if self.clip:
            first, last = sorted((first, last))
            self.selection = range(max(first, 0), min(last + 1, len(self.clip.items))) or None
            self._anchor = None

    def deselect(self) -> None:
        self.selection = self._anchor = None

    @property
    def is_marking(self) -> bool:
        return self._anchor is not None

    def mark(self) -> None:
        """Begin a selection that follows the open frame, or end it. One of no length is dropped."""
        if self.clip and not self.is_marking:
            self.select(self.number, self.number)
            self._anchor = self.number
        elif self._anchor == self.number:
            self.deselect()
        else:
            self._anchor = None

    def set_playing(self, on: bool) -> None:
        """From the start, if the open frame is the last or a gesture is selected."""
        if on != self.is_playing and self.clip:
            is_gesture = self.selection and self._session.gestures.picked
            if on and (self.number == self._played[-1] or is_gesture) and not self.is_marking:
                self.go_to((self.selection if self.selection and is_gesture else self._played)[0])
            self.is_playing = on
            self._await_rest()

    def play_on(self) -> None:
        if self.is_playing and self.number < self._played[-1]:
            self.go_to(self.number + 1)
        if self.clip and self.number >= self._played[-1]:
            self.set_playing(False)

    def seconds_to_next(self) -> float:
        with suppress(UnreadableImage, IndexError):
            if self.clip:
                return self.clip.frames.time(self.number + 1) - self.clip.frames.time(self.number)
        return 0.0

    @property
    def _played(self) -> range:
        assert self.clip
        is_within = self.selection and self.number in self.selection and not self.is_marking
        return self.selection if self.selection and is_within else range(len(self.clip.items))

    def _await_rest(self) -> None:
        def rested() -> None:
            if self._rest is timer:
                self._rest = None
                self._wake()

        if self._rest:
            self._rest.cancel()
        self._rest = None
        if self.clip and not self.is_playing:
            self._rest = timer = threading.Timer(_REST_SECONDS, rested)
            timer.daemon = True
            timer.start()
