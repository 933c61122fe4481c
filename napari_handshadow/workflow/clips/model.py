"""What a clip's keyframes teach, and the suggestions that come of it."""

import hashlib
import threading
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from ...labels import HAND, LIT, PENUMBRA, SHADOW
from ...media import Frames, UnreadableImage
from ...project import Annotation, Item, Packed, Project, Status
from .. import labelling
from ..review.doubt import frame_uncertainty
from .clip import Clip

if TYPE_CHECKING:
    from ...segment import Suggestion
    from ...video import ClipSuggester

Tick = Callable[[], None]

#: A stored frame's confidence has at most this many pixels, in steps of this size: at full
#: detail it would take ten times the room of the labels.
_CONFIDENCE_PIXELS, _CONFIDENCE_STEP = 20_000, 8
_STAND_INS_TRIED = 30
#: They do not depend on the keyframes, so all the models of a clip share them.
_backgrounds: WeakKeyDictionary[Frames, dict] = WeakKeyDictionary()


def methods() -> dict[str, str]:
    from ...video import METHODS

    return dict(METHODS)


def key_of(project: Project, clip: Clip) -> object:
    """What a clip's model depends on, besides its keyframes."""
    return clip.name, project.labelled, project.settings.clip_method


class ClipModel:
    """The clip's keyframes as they are saved now. Any thread may use it; one at a time gets to.

    Making it is quick. It learns at `prepare`, or at the first suggestion.
    """

    def __init__(
        self,
        project_file: Path,
        clip: Clip,
        *,
        without: Collection[int] = (),
        method: str | None = None,
        tick: Tick | None = None,
    ) -> None:
        """``without`` are items that it must not learn from. ``tick`` may raise to cancel."""
        self.clip, self.tick = clip, tick
        #: Why frames cannot be read, by their number.
        self.faults: dict[int, str] = {}
        self._project_file, self._frames, self._lock = project_file, clip.frames, threading.RLock()
        with Project(project_file) as project:
            self._settings = replace(
                project.settings, clip_method=method or project.settings.clip_method
            )
            self.classes = project.labelled
            corrections = project.revisions.corrections()
        self.key = key_of(project, clip)
        states = {}
        for number, item in enumerate(clip.items[: len(self._frames)]):
            if item.id in corrections and item.id not in without:
                digest, state = corrections[item.id]
                with suppress(UnreadableImage):
                    if digest == self._frames.digest(number):  # or the labels are another file's
                        states[number] = state
        self.keyframes = list(states)
        facts = self._settings.clip_method, self.classes, len(self._frames), states
        #: The same wherever the same keyframes teach the same method.
        self.fingerprint = hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]

    def __len__(self) -> int:
        return len(self._frames)

    def prepare(self, near: int) -> None:
        """Learn now what the frames around this one need."""
        others = set(range(len(self))).difference(self.keyframes)
        if others:
            with self._lock:
                self._suggester.at(min(others, key=lambda other: abs(other - near)))

    def at(self, number: int) -> Annotation:
        digest = self._frames.photo(number).digest  # decoded before others have to wait
        with self._lock:
            return self._annotation(self._suggester.at(number), digest)

    def run(self, numbers: range) -> Iterator[tuple[int, Annotation]]:
        """Quicker than `at` for many. Frames that cannot be read go to `faults`."""
        with self._lock:
            suggestions = iter(self._suggester.run(numbers.start, numbers.stop))
        for number in numbers:
            with self._lock:
                suggestion = next(suggestions)
            try:
                if number not in self.faults:
                    yield number, self._annotation(suggestion, self._frames.digest(number))
            except UnreadableImage as error:
                self.faults[number] = str(error)

    def _taught(self, keyframes: Mapping[int, np.ndarray]) -> "ClipSuggester":
        from ...video import METHODS, ClipSuggester

        method = self._settings.clip_method
        return ClipSuggester(
            Bridged(self._frames, self.faults),
            keyframes,
            method=method if method in METHODS else "auto",
            classes=self.classes,
            tick=lambda: self.tick() if self.tick else None,
            backgrounds=_backgrounds.setdefault(self._frames, {}),
        )

    @cached_property
    def _suggester(self) -> "ClipSuggester":
        return self._taught(_Keyframes(self.keyframes, self._keyframe))

    @cached_property
    def _untaught(self) -> "ClipSuggester":
        return self._taught({})

    def _keyframe(self, number: int) -> np.ndarray:
        with Project(self._project_file) as project:
            head = project.revisions.head(self.clip.items[number].id)
        stored = head.annotation if head else Annotation()
        if stored.start is None:  # undone meanwhile
            return self._untaught.at(number).labels
        if stored.has_marks:
            return _solved(self._frames, number, stored, self.classes).unpack()
        labels = labelling.starting_labels(stored, self.classes)
        if unchecked := [
            id for id in (SHADOW, HAND) if id in self.classes and id not in stored.classes
        ]:
            # A mask of the hand alone does not teach that its shadow is lit.
            guess = self._untaught.at(number).labels
            unchecked += [PENUMBRA] * (SHADOW in unchecked)
            np.copyto(labels, guess, where=(labels == LIT) & np.isin(guess, unchecked))
        return labels

    def _annotation(self, suggestion: "Suggestion", digest: str) -> Annotation:
        choice, confidence = self._settings.clip_choice, suggestion.confidence
        return Annotation(
            Status.SUGGESTED,
            digest=digest,
            classes=self.classes,
            bandwidth=self._settings.bandwidth,
            choice=choice,
            method=choice[0],
            model=self.fingerprint,
            uncertainty=round(frame_uncertainty(suggestion), 4),
            start=Packed.of(suggestion.labels),
            confidence=None if confidence is None else Packed.of(_coarse(confidence)),
        )


class Models:
    """The model of whichever clip is asked about, for going through items in order."""

    def __init__(
        self,
        project_file: Path,
        clips: Mapping[str, Clip],
        without: Collection[int] = (),
        method: str | None = None,
    ) -> None:
        self._clips, self._lock = clips, threading.Lock()
        self._model = lru_cache(maxsize=2)(
            lambda name: ClipModel(project_file, clips[name], without=without, method=method)
        )

    def suggestion(self, item: Item) -> Annotation:
        assert item.clip
        with self._lock:
            model, number = self._model(item.clip), self._clips[item.clip].number_of(item)
        return model.at(number)


class _Keyframes(Mapping[int, np.ndarray]):
    def __init__(self, numbers: Sequence[int], read: Callable[[int], np.ndarray]) -> None:
        self._numbers, self._read = dict.fromkeys(numbers), read

    def __getitem__(self, number: int) -> np.ndarray:
        if number not in self._numbers:
            raise KeyError(number)
        return self._read(number)

    def __contains__(self, number: object) -> bool:
        return number in self._numbers

    def __iter__(self) -> Iterator[int]:
        return iter(self._numbers)

    def __len__(self) -> int:
        return len(self._numbers)


class Bridged(Sequence[np.ndarray]):
    """A neighbour stands in for a frame that cannot be read, so that it stops no other."""

    def __init__(self, frames: Frames, faults: dict[int, str]) -> None:
        self._frames, self._faults = frames, faults

    def __len__(self) -> int:
        return len(self._frames)

    def __getitem__(self, number: Any) -> Any:
        number = range(len(self))[number]
        near = range(max(0, number - _STAND_INS_TRIED), min(len(self), number + _STAND_INS_TRIED))
        for other in sorted(near, key=lambda other: abs(other - number)):
            try:
                if other not in self._faults:
                    return self._frames[other]
            except UnreadableImage as error:
                self._faults[other] = str(error)
        return np.zeros((*self._frames.shape, 3), np.uint8)


@lru_cache(maxsize=256)
def _solved(frames: Frames, number: int, stored: Annotation, classes: tuple[int, ...]) -> Packed:
    return Packed.of(labelling.draft_labels(stored, frames[number], classes))


def _coarse(confidence: np.ndarray) -> np.ndarray:
    if (scale := (_CONFIDENCE_PIXELS / confidence.size) ** 0.5) < 1:
        size = [max(1, round(side * scale)) for side in confidence.shape[::-1]]
        confidence = cv2.resize(confidence, size, interpolation=cv2.INTER_AREA)
    return confidence // _CONFIDENCE_STEP * _CONFIDENCE_STEP + _CONFIDENCE_STEP // 2
