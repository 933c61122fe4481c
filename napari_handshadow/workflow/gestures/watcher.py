"""In the background: observing clips, learning from their tags, and reading the open one."""

import threading
from collections.abc import Callable, Mapping
from concurrent.futures import CancelledError, Future
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ..clips.clip import Clip
from ..editing.jobs import Lanes, Latest, check_wanted
from ..warm_up import GESTURES, warm_up
from .observing import observations_of
from .spans import Span
from .suggesting import Example, Suggested, examples_in, learned, suggested

if TYPE_CHECKING:
    from ...gesture import GestureModel, Observations

_FRAMES_PER_REPORT = 24


class Watcher:
    """`advance` never waits. Older results serve until newer ones are there."""

    def __init__(self, project_file: Path, lanes: Lanes, wake: Callable[[], None]) -> None:
        self.seen: dict[Clip, Observations] = {}
        self.model: GestureModel | None = None
        #: For the open clip.
        self.suggested: Suggested | None = None
        #: The clip that is being observed, how many of its frames are done, and how many it has.
        self.progress: tuple[Clip, int, int] | None = None
        self.failures: dict[str, str] = {}
        #: How many tags teach nothing, as no hand was found in them or their file has changed.
        self.unused = 0
        self.is_busy = False

        self._project_file, self._lane, self._wake = project_file, lanes.observing, wake
        self._job: tuple[Clip, Future[Observations], threading.Event] | None = None
        self._current: set[Clip] = set()
        self._model: Latest[GestureModel] = Latest(lanes.recognising)
        self._suggested: Latest[Suggested] = Latest(lanes.recognising)
        self._examples: list[Example] = []
        self._open: Clip | None = None

    def look_again(self, clip: Clip) -> None:
        """Its masks may have changed. If they have not, this costs little."""
        self._current.discard(clip)

    def advance(self, clip: Clip, tagged: Mapping[Clip, list[Span]]) -> None:
        if clip is not self._open:
            self._open, self.suggested = clip, None
        self._observe({clip: []} | dict(tagged))
        self.is_busy = self._job is not None
        if any(c not in self.seen and c not in self._current for c in tagged):
            return
        examples = [
            e for c in tagged if c in self.seen for e in examples_in(self.seen[c], tagged[c])
        ]
        self.unused = sum(map(len, tagged.values())) - len(examples)
        if examples != self._examples:
            self._examples = examples
        try:
            self.is_busy |= not self._suggest(clip, self._examples)
        except CancelledError:  # it was called off, and has since become wanted again
            self._model.cancel()
            self._suggested.cancel()
            self._wake()
        except Exception as error:  # tagging must go on
            self.failures[clip.title] = str(error)

    def stop(self) -> None:
        if self._job:
            self._job[2].set()
        self._job, self.progress, self.is_busy, self._examples = None, None, False, []

    def _suggest(self, clip: Clip, examples: list[Example]) -> bool:
        def tick() -> None:
            check_wanted(self._examples is examples)

        if not examples:
            self.model = self.suggested = None
            return True
        if (model := self._model.get(examples, partial(learned, examples, tick))) is None:
            return False
        self.model = model
        if (seen := self.seen.get(clip)) is None:
            return True
        found = self._suggested.get((model, seen), partial(suggested, model, seen, tick))
        self.suggested = found or self.suggested
        return found is not None

    def _observe(self, wanted: Mapping[Clip, list[Span]]) -> None:
        """One at a time, the open clip first."""
        for clip in set(self.seen).difference(wanted):
            del self.seen[clip]
            self._current.discard(clip)
        if self._job:
            clip, future, stopped = self._job
            if clip in wanted and not future.done():
                return
            stopped.set()
            self._job = self.progress = None
            if clip in wanted:
                self._current.add(clip)
                if error := future.exception():
                    self.failures[clip.title] = str(error)
                else:
                    self.failures.pop(clip.title, None)
                    self.seen[clip] = future.result()
        if due := next((clip for clip in wanted if clip not in self._current), None):
            stopped = threading.Event()
            work = partial(self._look_at, due, wanted[due], stopped)
            self._job = due, self._lane.submit(work), stopped

    def _look_at(self, clip: Clip, spans: list[Span], stopped: threading.Event) -> "Observations":
        def report(done: int, total: int) -> None:
            check_wanted(not stopped.is_set())
            if done % _FRAMES_PER_REPORT == 0:
                self.progress = clip, done, total
                self._wake()

        for span in spans:
            _ = span.is_outdated  # here, so that the window's thread need not read the file
        warm_up().wait()
        warm_up(GESTURES).wait()
        return observations_of(self._project_file, clip, report)
