"""The part of a session that is about gestures: the open clip's tags, and those suggested."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ...project import Origin, ProjectError, Tag
from ..clips.clip import Clip
from ..clips.playhead import SELECT_FIRST
from ..editing.jobs import Lanes
from . import spans
from .spans import Span
from .watcher import Watcher

if TYPE_CHECKING:
    from ..editing.session import Session


class GestureWork:
    """Use it from the session's thread."""

    def __init__(self, session: "Session", lanes: Lanes, wake: Callable[[], None]) -> None:
        self.watcher = Watcher(session.project.path, lanes, wake)
        #: The open clip's, in order.
        self.suggestions: list[Span] = []
        #: Of the tags in all the project's clips, the oldest first.
        self.names: list[str] = []
        #: Why the tags cannot be read.
        self.problem: str | None = None
        self._session = session
        self._every_clip: dict[str, Clip] | None = None
        self._tagged: dict[Clip, list[Span]] = {}
        self._dismissed: dict[Clip, list[Span]] = defaultdict(list)
        self._picked: tuple[Clip, Span] | None = None
        self._offered_from: object = None
        self._masks_changed: set[Clip] = set()
        self.reload()

    @property
    def is_on(self) -> bool:
        return self._session.project.settings.gestures

    @property
    def tags(self) -> list[Span]:
        clip = self._session.clips.clip
        return self._tagged.get(clip, []) if clip else []

    @property
    def blurred(self) -> np.ndarray | None:
        """A flag for each frame of the open clip that has been observed."""
        clip = self._session.clips.clip
        seen = self.watcher.seen.get(clip) if clip and self.is_on else None
        return None if seen is None else seen.blurred

    @property
    def picked(self) -> Span | None:
        """The tag or suggestion that is selected or, with no selection, at the open frame."""
        clips = self._session.clips
        if not clips.selection:
            return self.at(clips.number, self.tags + self.suggestions)
        clip, span = self._picked or (None, None)
        if clip is clips.clip and span and not span.tag and span.numbers == clips.selection:
            return span  # as it was seen, whatever has been learned since
        return next((span for span in self.tags if span.numbers == clips.selection), None)

    @staticmethod
    def at(number: int, among: list[Span]) -> Span | None:
        return next((span for span in among if number in span.numbers), None)

    def reload(self) -> None:
        """Take in the tags as they are stored."""
        known = {span: span for found in self._tagged.values() for span in found}
        dataset, self._tagged, self.problem = self._session.dataset, {}, None
        try:
            tags = dataset.project.tags.standing() if dataset.clips else []
            if tags and self._every_clip is None:
                self._every_clip = spans.every_clip(dataset, dataset.project)
        except ProjectError as error:
            self.problem = str(error)
            return
        self.names = list(dict.fromkeys(tag.name for tag in tags))
        for clip in (self._every_clip or {}).values():
            if found := spans.spans_in(clip, tags):
                self._tagged[clip] = [known.get(span, span) for span in found]  # spares reads

    def note_masks_changed(self) -> None:
        """They count from the next tag on: observing after every stroke would never end."""
        if clip := self._session.clips.clip:
            self._masks_changed.add(clip)

    def advance(self) -> None:
        clip = self._session.clips.clip
        if clip and self.is_on:
            self.watcher.advance(clip, self._tagged)
        else:
            self.watcher.stop()
        found = self.watcher.suggested if clip and self.is_on else None
        taken = self.tags + self._dismissed[clip] if clip else []
        if (found, taken) != self._offered_from:
            self._offered_from = found, taken
            self.suggestions = spans.untaken(found.spans, taken) if found else []

    def look_again(self) -> None:
        while self._masks_changed:
            self.watcher.look_again(self._masks_changed.pop())

    def pick(self, span: Span) -> None:
        clips = self._session.clips
        assert clips.clip
        clips.set_playing(False)
        clips.go_to(span.numbers[len(span.numbers) // 2])  # where it is best recognised
        clips.select(span.numbers[0], span.numbers[-1])
        self._picked = clips.clip, span

    def pick_next(self) -> bool:
        """The suggestion after the open frame, or else the first. False if there is none."""
        later = [s for s in self.suggestions if s.numbers.start > self._session.clips.number]
        if self.suggestions:
            self.pick((later or self.suggestions)[0])
        return bool(self.suggestions)

    def go_to_next_clip(self) -> bool:
        """False after the last one."""
        clips, in_order = self._session.clips, list(self._session.dataset.clips.values())
        assert clips.clip
        if later := in_order[in_order.index(clips.clip) + 1 :]:
            clips.go_to(0, later[0])
        return bool(later)

    def tag(self, name: str | None = None) -> None:
        """The selected frames, or what is `picked`. A suggestion needs no name."""
        clips, picked = self._session.clips, self.picked
        numbers = picked.numbers if picked else clips.selection
        if not (clips.clip and numbers):
            raise ProjectError(SELECT_FIRST)
        name = picked.name if picked and name is None else name or ""
        is_accepted = bool(picked and not picked.tag and picked.name == name)
        origin = Origin.SUGGESTION if is_accepted else Origin.BLANK
        self.reload()
        states = spans.tagged(clips.clip, self.tags, numbers, name, origin)
        self._store(states, f"Tagged {numbers[0]}–{numbers[-1]} as “{states[-1].name}”.")
        self.look_again()
        if picked and not picked.tag:
            self._go_on()

    def remove(self) -> None:
        """The picked tag, or suggestion. That stays away for as long as the project is open."""
        clips, picked = self._session.clips, self.picked
        if not (clips.clip and picked):
            raise ProjectError("Click a tag or a suggestion on the timeline first.")
        if picked.tag:
            self._store([spans.following(picked.tag, is_removed=True)], f"Removed “{picked.name}”.")
            return
        dismissed = self._dismissed[clips.clip]
        dismissed.append(picked)
        told = f"Dismissed “{picked.name}”."
        clips.note_step(told, lambda: dismissed.remove(picked), lambda: dismissed.append(picked))
        clips.deselect()
        self._go_on()

    def _go_on(self) -> None:
        self.advance()
        if any(span.numbers.start > self._session.clips.number for span in self.suggestions):
            self.pick_next()

    def _store(self, after: list[Tag], told: str) -> None:
        project, clips = self._session.project, self._session.clips
        try:
            with project.transaction():
                heads = project.tags.newest()
                project.tags.append(after)
        finally:
            self.reload()
        before = [heads.get(tag.id) or replace(tag, is_removed=True) for tag in after]
        clips.note_step(
            told,
            lambda: spans.go_between(project, after, before),
            lambda: spans.go_between(project, before, after),
        )
        clips.deselect()
