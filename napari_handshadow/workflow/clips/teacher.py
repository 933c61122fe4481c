"""Keeping the open clip's model up to date with its keyframes, in the background."""

from concurrent.futures import Future
from functools import partial

from ...media import UnreadableImage
from ...project import Project, Status
from ..editing.jobs import Lane, check_wanted
from ..warm_up import warm_up
from .clip import Clip
from .model import ClipModel, key_of

#: At most this many frames of a clip are rated before anything is propagated, so many at a time.
_SURVEYED, _SURVEYED_TOGETHER = 300, 10


class Teacher:
    """For one clip, method and set of classes. Use it from the session's thread."""

    def __init__(self, project: Project, clip: Clip, lane: Lane) -> None:
        self.clip, self.key = clip, key_of(project, clip)
        #: The uncertainty of some frames, by number, whether or not their suggestion is stored.
        self.survey: dict[int, float] = {}
        #: How often that has changed.
        self.surveys = 0
        self._project_file, self._lane = project.path, lane
        self.model: ClipModel | None = None
        #: What kept the latest model from being made.
        self.failure: BaseException | None = None
        self._lesson: Future[ClipModel] | None = None
        self._rating: Future[dict[int, float]] | None = None
        self._unrated: list[int] = []
        #: The survey has its own model, as going all over a long clip would hold the user's up.
        self._surveyor: ClipModel | None = None
        self._is_due, self._is_closed = True, False

    @property
    def is_busy(self) -> bool:
        return self._lesson is not None

    def note_change(self) -> None:
        """The keyframes may be others now. The old model serves until there is a new one."""
        self._is_due = True

    def adopt(self, model: ClipModel) -> None:
        if self.model is None or model.fingerprint != self.model.fingerprint:
            self.model, self.failure, model.tick = model, None, self._tick
            stride = -(-len(model) // _SURVEYED)
            items, self._surveyor = self.clip.items, None
            self._unrated = [
                n for n in range(0, len(model), stride) if items[n].status == Status.NEW
            ]

    def advance(self, here: int, *, may_learn: bool, may_rate: bool) -> None:
        if self._lesson and self._lesson.done():
            lesson, self._lesson = self._lesson, None
            self.failure = lesson.exception()
            if not self.failure:
                self.adopt(lesson.result())
        if self._rating and self._rating.done():
            rating, self._rating = self._rating, None
            self.survey |= {} if rating.exception() else rating.result()
            self.surveys += 1
        if not may_learn:  # whatever keeps the user busy can use its memory
            self._surveyor = None
        if self._lesson:
            return
        if self._is_due and (may_learn or self.model is None):
            self._is_due = False
            self._lesson = self._lane.submit(partial(self._learn, self.model, here))
        elif may_rate and self._unrated and not self._rating:
            numbers = self._unrated[:_SURVEYED_TOGETHER]
            del self._unrated[:_SURVEYED_TOGETHER]
            self._rating = self._lane.submit(partial(self._rate, numbers))

    def close(self) -> None:
        self._is_closed = True

    def _tick(self) -> None:
        check_wanted(not self._is_closed)

    def _learn(self, old: ClipModel | None, here: int) -> ClipModel:
        self._tick()
        warm_up().wait()
        model = ClipModel(self._project_file, self.clip, tick=self._tick)
        if old is not None and old.fingerprint == model.fingerprint:
            return old
        model.prepare(here)
        return model

    def _rate(self, numbers: list[int]) -> dict[int, float]:
        model = self._surveyor or ClipModel(self._project_file, self.clip, tick=self._tick)
        scores = {}
        self._surveyor = model if self._unrated else None
        for number in numbers:
            self._tick()
            try:
                scores[number] = model.at(number).uncertainty or 0.0
            except UnreadableImage:  # it says so when it is opened
                continue
        return scores
