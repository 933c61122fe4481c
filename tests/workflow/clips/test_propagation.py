import random
import subprocess
import sys
import time

import numpy as np
import pytest
from footage import scene

from napari_handshadow.project import (
    Annotation,
    Origin,
    Packed,
    Project,
    ProjectError,
    Revision,
    Status,
)
from napari_handshadow.workflow.clips import job
from napari_handshadow.workflow.clips.model import ClipModel
from napari_handshadow.workflow.clips.worth import most_worth

CORNER = np.s_[80:92, 100:124]


@pytest.fixture
def session(open_session, video):
    return open_session(video, classes=(1, 2, 4))


def states(session):
    heads = (session.project.revisions.head(item.id) for item in session.dataset.items)
    return [head.annotation if head else Annotation() for head in heads]


def go(session, number):
    session.clips.go_to(number)
    session.wait()


def propagate(session):
    session.clips.propagate()
    session.wait()


def test_a_frame_shows_its_suggestion_unasked_and_without_regions(session):
    session.clips.set_playing(True)
    go(session, 20)
    assert session.image.prepared is None
    suggested = ClipModel(session.project.path, session.clips.clip).at(20).start.unpack()
    assert np.array_equal(session.image.mask.labels, suggested)
    assert (suggested[scene(20)[1] == 4] == 4).mean() > 0.9
    assert states(session) == [Annotation()] * 40


def test_propagation_leaves_keyframes_and_imports_and_is_one_step(session, paint):
    imported = Annotation(Status.SUGGESTED, Origin.IMPORT, start=Packed.of(scene(0)[1]))
    session.project.revisions.append([Revision(session.items[30].id, imported)])
    session.approve(session.image.mask)
    go(session, 9)
    session.skip()
    go(session, 20)
    paint(session, CORNER, 2)
    history = [states(session)]
    for _ in range(2):
        propagate(session)
        history.append(states(session))
        changed = {n for n, (a, b) in enumerate(zip(*history[-2:], strict=True)) if a != b}
        assert changed == set(range(40)) - {0, 9, 20, 30}
        session.set_method("average")
    for expected in history[-2::-1]:
        session.undo()
        assert states(session) == expected
    assert session.count(Status.NEW) == 36
    for expected in history[1:]:
        session.redo()
        assert states(session) == expected


def test_undo_takes_strokes_and_propagations_back_in_their_order(session, paint):
    propagate(session)
    propagated = states(session)
    paint(session, CORNER, 2)
    painted = states(session)
    session.undo()
    assert states(session) == propagated
    session.undo()
    assert session.count(Status.NEW) == 40
    session.redo()
    assert states(session) == propagated
    session.redo()
    assert states(session) == painted


def test_approving_a_correction_improves_the_neighbours(session, paint):
    go(session, 20)
    shadow = scene(20)[1] == 2
    rows, columns = np.nonzero(shadow)
    paint(session, np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1], 4, pin=True)
    assert session.approve(session.image.mask)
    session.wait()
    assert session.clips.number == 21
    assert (session.image.mask.labels[scene(21)[1] == 2] == 4).mean() > 0.7
    session.undo()
    assert (session.count(Status.APPROVED), session.count(Status.NEW)) == (1, 39)
    session.undo()
    assert (session.clips.number, session.image.item.status) == (20, Status.EDITED)


def test_a_cancelled_propagation_stops_and_can_be_undone(session, monkeypatch):
    monkeypatch.setattr(job, "_TOGETHER", 4)
    session.clips.propagate()
    while not session.clips.job.stored:
        time.sleep(0.01)
        session.advance()
    session.clips.cancel()
    session.wait()
    assert 0 < sum(state.start is not None for state in states(session)) < 40
    session.undo()
    assert states(session) == [Annotation()] * 40


def test_propagation_and_another_editor_lose_nothing_to_each_other(
    session, open_session, video, paint
):
    other = open_session(video)
    go(other, 5)
    session.clips.propagate()
    paint(other, CORNER, 2)  # while it is under way
    go(other, 6)
    session.wait()
    paint(other, CORNER, 4)  # on a frame that has changed behind this editor's back
    assert other.history.failure is None
    session.undo()
    assert [n for n, state in enumerate(states(session)) if state.has_marks] == [5, 6]


def test_a_range_is_approved_as_shown_and_undone_in_one_step(session, paint):
    shown = {}
    for number in (10, 11, 13):
        go(session, number)
        if number == 11:
            paint(session, CORNER, 2)
        shown[number] = session.image.mask.labels
    go(session, 12)
    session.skip()
    before = states(session)
    session.clips.select(13, 10)
    for number in (10, 13):  # as they are now that frame 11 has taught the model
        while session.clips.is_learning:
            time.sleep(0.01)
            session.advance()
        go(session, number)
        shown[number] = session.image.mask.labels
    session.clips.approve_selection()
    session.wait()
    after = states(session)
    assert [n for n, state in enumerate(after) if state.approved] == [10, 11, 13]
    assert all(np.array_equal(after[n].approved.unpack(), labels) for n, labels in shown.items())
    session.undo()
    assert states(session) == before
    session.redo()
    assert states(session) == after


def test_labels_of_a_replaced_video_do_not_teach(session, video):
    from footage import write_video

    session.approve(session.image.mask)
    clip = session.clips.clip
    assert ClipModel(session.project.path, clip).keyframes == [0]
    write_video(video, (scene(n + 7)[0] for n in range(40)))
    assert ClipModel(session.project.path, clip).keyframes == []


def test_the_frame_most_worth_correcting_is_unsure_and_far_from_keyframes():
    uncertainty, is_open = np.full(300, 0.1), np.ones(300, bool)
    uncertainty[50:55], uncertainty[200:205] = 0.9, 0.6
    assert most_worth(uncertainty, is_open, set()) == 52
    assert most_worth(uncertainty, is_open, {52}) == 202
    assert most_worth(uncertainty, ~is_open, set()) is None


_PROPAGATE_FOR_EVER = """
import sys
from pathlib import Path
from napari_handshadow.workflow.dataset import open_dataset
from napari_handshadow.workflow.editing.session import Session
from napari_handshadow.workflow.warm_up import WarmUp
WarmUp._run = lambda self: self._finished.set()
session = Session(open_dataset(Path(sys.argv[1])))
session.clips.propagate()
session.wait()
print(flush=True)
while True:
    session.undo()
    session.clips.propagate()
    session.wait()
"""


def test_a_kill_leaves_the_project_whole(session, video, paint):
    paint(session, CORNER, 2)
    keyframe = states(session)[0]
    command = [sys.executable, "-c", _PROPAGATE_FOR_EVER, str(video)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline()
        time.sleep(random.Random(0).uniform(0, 0.5))
        process.kill()
    with Project(session.project.path) as project:
        for item, state in zip(project.items(), found := states(session), strict=True):
            assert item.status == state.status
            assert state.start is None or state.start.unpack().shape == (96, 128)
    assert found[0] == keyframe


def test_a_range_is_not_approved_while_its_labels_are_changing(session):
    session.clips.propagate()
    session.clips.select(3, 6)
    with pytest.raises(ProjectError, match="still changing"):
        session.clips.approve_selection()
    session.wait()
    assert {state.status for state in states(session)} == {Status.SUGGESTED}
