"""A random walk over the editor's actions, beside a simple model of what should be stored."""

import random
from collections import defaultdict
from dataclasses import dataclass, field, replace

import numpy as np

from napari_handshadow.project import Project
from tests.safety.scenes import SHAPE

_NOTHING = bytes(SHAPE[0] * SHAPE[1])


@dataclass(frozen=True)
class State:
    #: "open" stands for new and suggested, which the model does not tell apart.
    status: str = "open"
    strokes: bytes = _NOTHING
    pins: bytes = _NOTHING
    approved: bytes | None = None
    was_approved: bool = field(default=False, compare=False)

    @property
    def has_marks(self):
        return (self.strokes, self.pins) != (_NOTHING, _NOTHING)


class Image:
    def __init__(self):
        self.past, self.now, self.future = [], State(), []

    def become(self, **changes):
        if (new := replace(self.now, **changes)) == self.now:
            return False
        self.past, self.now, self.future = [*self.past, self.now], new, []
        return True

    def step(self, source, target):
        if source:
            target.append(self.now)
            self.now = source.pop()


class Walk:
    """``hands`` work the editor: see the two kinds in the tests."""

    def __init__(self, hands, seed):
        self.hands, self.chance = hands, random.Random(seed)
        self.images = defaultdict(Image)
        #: Whether each approval or skip that Undo can return to changed its image.
        self.departures = []
        #: The mask that was on screen, by the id of a state, with the state to keep that id.
        self.masks = {}
        self.done = []

    @property
    def session(self):
        return self.hands.session

    @property
    def image(self):
        return self.images[self.session.image.item.id]

    def run(self, steps):
        weights = {"paint": 9, "undo": 6, "redo": 3, "move": 4, "approve": 4, "look": 4}
        weights |= {"skip": 1, "clear": 1, "meddle": 1, "reopen": 1}
        weights |= {"propagate": 2, "cancel": 1} if self.session.dataset.clips else {}
        for action in self.chance.choices(list(weights), list(weights.values()), k=steps):
            self.done.append((action, self.session.index))
            getattr(self, action)()
            self.compare()
        self.reopen()
        for index in range(len(self.session.items)):
            self.hands.go_to(index)
            self.look()
        self.compare()

    def compare(self):
        assert not self.session.history.failure
        with Project(self.session.project.path) as project:
            for item in project.items():
                expected = self.images[item.id].now
                assert _stored(project, item) == expected, (item.name, self.done[-15:])

    def paint(self):
        if not self.session.image.is_editable:
            self.look()
        image, (patch, pin) = self.image, self.hands.paint(self.chance)
        if patch is None:  # it had that class already
            return
        marks = {}
        for name in ("strokes", "pins"):
            pixels = _array(getattr(image.now, name)).copy()
            values = patch.values * ((name == "pins") == pin)
            np.copyto(pixels[patch.window], values, where=patch.where)
            marks[name] = pixels.tobytes()
        if replace(image.now, **marks) != image.now:
            image.become(status="edited", **marks)

    def approve(self):
        if self.chance.random() < 0.7:
            self.look()
        image, index = self.image, self.session.index
        if (labels := self.hands.approve()) is not None:
            self._check_marks(image.now, labels)
            done = State("approved", approved=labels.tobytes(), was_approved=True)
            self._depart(index, image.become(**vars(done)))

    def skip(self):
        image, index = self.image, self.session.index
        self.hands.do("skip")
        self._depart(index, image.become(status="skipped", approved=None))

    def clear(self):
        if (now := self.image.now).has_marks:
            self.look()
            self.hands.do("clear")
            status = "approved" if now.approved else "edited" if now.was_approved else "open"
            self.image.become(status=status, strokes=_NOTHING, pins=_NOTHING)

    def undo(self):
        index, self.session.clips.outcome = self.session.index, ""
        self.hands.do("undo")
        if self.session.clips.outcome.startswith("Took back"):  # a propagation
            return
        if self.session.index != index:
            left, changed = self.departures.pop()
            assert self.session.index == left
            if not changed:
                return
        self.image.step(self.image.past, self.image.future)

    def redo(self):
        self.session.clips.outcome = ""
        self.hands.do("redo")
        if not self.session.clips.outcome.startswith("Brought back"):
            self.image.step(self.image.future, self.image.past)

    def move(self):
        """Often while the last stroke is still being solved."""
        self.hands.do(self.chance.choice(["next", "previous"]))

    def look(self):
        labels, now = self.hands.look(), self.image.now
        self._check_marks(now, labels)
        if now.status == "approved":
            assert labels.tobytes() == now.approved
        if now.has_marks:
            first = self.masks.setdefault(id(now), (labels, now))[0]
            assert np.array_equal(labels, first), self.done[-15:]

    def meddle(self):
        self.hands.meddle(self.chance)

    def reopen(self):
        index = self.session.index
        self.hands.reopen()
        assert self.session.index == index

    def propagate(self):
        self.hands.do("propagate")

    def cancel(self):
        self.session.clips.cancel()

    def _depart(self, index, changed):
        if self.session.index != index:
            self.departures.append((index, changed))

    def _check_marks(self, state, labels):
        marks = _array(state.strokes) | _array(state.pins)
        assert np.array_equal(labels[marks > 0], marks[marks > 0]), self.done[-15:]


def _array(data):
    return np.frombuffer(data, np.uint8).reshape(SHAPE)


def _stored(project, item):
    if not (head := project.revisions.head(item.id)):
        return State("open" if item.status == "new" else item.status)
    state = head.annotation
    assert item.status == state.status
    strokes, pins, approved = (
        packed and packed.unpack().tobytes()
        for packed in (state.strokes, state.pins, state.approved)
    )
    status = "open" if state.status in ("new", "suggested") else state.status
    return State(status, strokes or _NOTHING, pins or _NOTHING, approved)
