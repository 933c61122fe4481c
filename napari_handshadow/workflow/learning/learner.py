"""Learning in the background while the user approves images."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from functools import partial
from pathlib import Path

from ...media import UnreadableImage, read_photo
from ...project import LabelClass, Project, ProjectError, Settings
from ..editing.jobs import Lane, Latest, check_wanted
from ..warm_up import warm_up
from .deep_choice import choose_deep, deep_choice, load_deep
from .lessons import Learned, Tutor

_LONGEST_PAUSE_SECONDS = 1


class Learner:
    """Use it from the session's thread. It never waits."""

    def __init__(self, project: Project, lane: Lane, *, has_photos: bool = True) -> None:
        self._has_photos = has_photos
        self.learned: Learned | None = None
        self.deep = deep_choice(project.path)
        self._project = project
        self._lane = lane
        self._tutor = Tutor(project.path)
        self._job: Future[Learned | None] | None = None
        self._features: Latest[None] = Latest(lane)
        self._failure: str | None = None
        #: Why a deep model did not load. It is tried again when the user next turns it on.
        self._unusable: dict[str | None, str] = {}
        self._approvals = 0
        #: What the latest job was started for, and the approvals taken back since.
        self._asked: object = None
        self._withdrawn: set[int] = set()
        self._is_clear = threading.Event()
        #: Whether the latest job has found images to learn from.
        self._has_lessons = False

    @property
    def is_busy(self) -> bool:
        return self._job is not None or (self._is_wanted and self._asked != self._wanted)

    @property
    def status(self) -> str:
        """One line for the user."""
        if not self._is_wanted:
            return why_off(self._project.settings)
        if self.problem:
            return "⚠ Learning has a problem: see Suggest."
        if self.is_busy and self.deep and not (self.learned and self.learned.model.deep_source):
            return "Loading deep features, and learning…"
        if self._job and self._has_lessons and self.learned is None:
            return "Learning from the approved images…"
        return verdict(self.learned)

    @property
    def problem(self) -> str | None:
        return (
            self._failure or self._unusable.get(self.deep) or " ".join(self._tutor.notices) or None
        )

    def note_approval(self, item: int, *, withdrawn: bool) -> None:
        self._approvals += 1
        if withdrawn:
            self._withdrawn.add(item)
            self._take(self.learned)

    def set_deep(self, source: str | None) -> None:
        choose_deep(self._project.path, source)
        self.deep, self._asked = source, None
        self._unusable.clear()
        self._take(self.learned)

    def advance(self, *, hold_back: bool, coming: Callable[[], tuple[Path, ...]]) -> None:
        """``hold_back`` while the user waits for something. ``coming`` names the next photos."""
        (self._is_clear.clear if hold_back else self._is_clear.set)()
        if self._job and self._job.done():
            job, self._job, self._failure = self._job, None, None
            try:
                self._take(job.result())
            except CancelledError:
                self._asked = None
            except Exception as error:  # suggestions go on without learning
                self.learned, self._failure = None, str(error)
        if hold_back or not self._is_wanted:
            return
        if self.deep and self.learned and self.learned.model.deep_source:
            paths = coming()
            self._features.request(paths, partial(self._foresee, paths, self.deep))
        if self._job is None and self._asked != self._wanted:
            self._asked = self._wanted
            self._withdrawn.clear()
            self._has_lessons = False
            self._job = self._lane.submit(partial(self._learn, self.deep))

    def close(self) -> None:
        """After its lane: a job that was giving way then ends at once."""
        self._is_clear.set()

    @property
    def _is_wanted(self) -> bool:
        settings = self._project.settings
        return self._has_photos and settings.suggestions and settings.method == "auto"

    @property
    def _wanted(self) -> object:
        project = self._project
        return self._approvals, project.labelled, project.settings.teachers, self.deep

    def _take(self, learned: Learned | None) -> None:
        is_void = learned and (
            learned.items & self._withdrawn or learned.model.deep_source not in (None, self.deep)
        )
        self.learned = None if is_void else learned

    def _learn(self, deep: str | None) -> Learned | None:
        if deep and deep not in self._unusable:
            try:
                load_deep(deep)
            except ProjectError as error:
                self._unusable[deep] = f"{error} Learning goes on without them."
        usable = None if deep in self._unusable else deep

        def on_lesson(done: int, total: int) -> None:
            self._has_lessons = True
            self._give_way(deep)

        return self._tutor.teach(usable, progress=on_lesson)

    def _foresee(self, paths: Sequence[Path], deep: str) -> None:
        from ...regions.photo import Photo
        from ...suggesters.deep import deep_features

        for path in paths:
            self._give_way(deep)
            with suppress(UnreadableImage):
                deep_features(Photo(read_photo(path).pixels), deep)

    def _give_way(self, deep: str | None) -> None:
        self._is_clear.wait(_LONGEST_PAUSE_SECONDS)
        check_wanted(deep == self.deep)
        warm_up().wait()


def why_off(settings: Settings) -> str:
    if settings.suggestions:
        return "No learning: only the auto method learns."
    return "Suggestions are off, and so is learning."


def verdict(learned: Learned | None) -> str:
    if learned is None:
        return "Learning starts at two approved images."
    model = learned.model
    if not model.is_useful:
        return f"Learning from {model.examples} images does not help yet."
    trials = [model.trials[kind] for kind in model.classifiers]
    before = sum(trial.unlearned for trial in trials) / len(trials)
    after = sum(trial.learned for trial in trials) / len(trials)
    gain = f"helps: IoU {before:.2f} → {after:.2f}" if after - before >= 0.01 else "helps a little"
    return f"Learning from {model.examples} images {gain}."


def trials_by_class(learned: Learned | None, classes: Sequence[LabelClass]) -> list[str]:
    if learned is None:
        return []
    model = learned.model
    return [
        f"{known.name}: IoU {trial.unlearned:.3f} without learning and {trial.learned:.3f} with,"
        f" on images held aside. {'In use' if known.id in model.classifiers else 'Not used'}."
        for known in classes
        if (trial := model.trials.get(known.id))
    ]
