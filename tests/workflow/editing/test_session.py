import random
import shutil
import threading
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from napari_handshadow.labels import IGNORE_PIN, LIT, PENUMBRA, SHADOW
from napari_handshadow.project import Conflict, Status
from napari_handshadow.workflow import labelling

ON_LIT = np.s_[100:104, 110:140]
ELSEWHERE = np.s_[5:9, 110:140]


def labels(session):
    session.wait()
    return session.image.mask.labels


def approve(session):
    session.wait()
    assert session.approve(session.image.mask)
    session.wait()


def test_edit_reopen_paint_and_undo_gives_the_same_pixels(open_session, paint, monkeypatch):
    first = open_session()
    suggested = labels(first)
    assert suggested[55, 35] == SHADOW
    first.go_to(1)
    suggested = labels(first)
    paint(first, ON_LIT, SHADOW)
    edited = labels(first)
    assert (edited[ON_LIT] == SHADOW).all()

    prepare = labelling.prepare

    def with_another_suggestion(*arguments):
        prepared = prepare(*arguments)
        return replace(prepared, starts=dict.fromkeys(prepared.starts, prepared.starts["blank"]))

    monkeypatch.setattr(labelling, "prepare", with_another_suggestion)
    second = open_session()
    assert second.index == 1
    paint(second, ELSEWHERE, SHADOW)
    second.undo()
    assert_array_equal(labels(second), edited)
    second.undo()
    assert_array_equal(labels(second), suggested)


def test_only_the_up_to_date_mask_can_be_approved(open_session, paint, monkeypatch):
    session = open_session()
    old = session.image.mask
    go_on, corrected = threading.Event(), labelling.corrected
    monkeypatch.setattr(labelling, "corrected", lambda *a: go_on.wait() and corrected(*a))
    paint(session, ON_LIT, SHADOW, wait=False)
    refused = not session.approve(old)
    session.go_to(1)
    go_on.set()
    assert refused
    assert (labels(session)[ON_LIT] == LIT).all()  # the late result did not land here
    assert not session.approve(old)
    assert session.count(Status.APPROVED) == 0


def test_undo_returns_through_approvals(open_session, paint):
    session = open_session()
    paint(session, ON_LIT, SHADOW)
    approve(session)
    session.skip()
    session.wait()
    paint(session, ON_LIT, SHADOW)
    trail = []
    for _ in range(4):
        session.undo()
        trail.append((session.index, session.image.item.status))
    assert trail == [(2, "suggested"), (1, "suggested"), (0, "edited"), (0, "suggested")]
    assert not session.can_undo


def test_an_approved_image_is_edited_from_its_pixels(open_session, paint):
    session = open_session()
    suggested = labels(session)
    paint(session, ON_LIT, SHADOW, pin=True)
    approved = labels(session)
    approve(session)
    session.go_to(0)
    session.wait()
    paint(session, ELSEWHERE, SHADOW, pin=True)
    assert (labels(session)[ON_LIT] == SHADOW).all()
    assert_array_equal(session.image.annotation.approved.unpack(), approved)
    session.clear()
    assert_array_equal(labels(session), approved)
    assert session.image.item.status == "approved"
    session.clear()
    assert_array_equal(labels(session), suggested)


def test_pins_and_fill_set_exactly_their_pixels(open_session, paint):
    session = open_session()
    session.set_suggestions(False)
    expected = np.full((120, 160), LIT)
    assert_array_equal(labels(session), expected)
    paint(session, np.s_[:, 100:101], SHADOW, pin=True)
    session.fill((5, 150), IGNORE_PIN)
    expected[:, 100], expected[:, 101:] = SHADOW, 0
    assert_array_equal(labels(session), expected)
    paint(session, np.s_[:60, :], 0)
    expected[:60] = LIT
    assert_array_equal(labels(session), expected)


def test_a_class_that_is_switched_off_is_hidden_not_lost(open_session, paint):
    session = open_session(classes=(1, 2, 3))
    paint(session, ON_LIT, PENUMBRA)
    for labelled, shown in ((False, SHADOW), (True, PENUMBRA)):
        session.project.save_class(replace(session.project.classes[2], labelled=labelled))
        assert (labels(session)[ON_LIT] == shown).all()


def test_unreadable_files_are_marked_and_passed_over(open_session, photos):
    (photos / "2.png").write_bytes((photos / "2.png").read_bytes()[:999])
    session = open_session()
    session.go_to(1)
    session.wait()
    assert "damaged" in session.problems[session.items[1].id]
    assert not session.approve(session.image.mask)
    session.go_to(0)
    approve(session)
    assert session.index == 2


def test_edits_outlive_a_failed_save(open_session, paint, photos, tmp_path):
    session = open_session()
    away = session.project.path.rename(tmp_path / "away")
    paint(session, ON_LIT, SHADOW)
    edited = labels(session)
    session.go_to(3)
    session.go_to(2)
    session.go_to(0)
    assert "moved or deleted" in str(session.history.failure)
    assert_array_equal(labels(session), edited)
    session.history.save_copy(tmp_path / "copy.handshadow")
    assert_array_equal(labels(open_session(tmp_path / "copy.handshadow")), edited)
    shutil.move(away, session.project.path)
    session.history.save()
    assert session.history.failure is None
    assert_array_equal(labels(open_session()), edited)


def test_two_writers_lose_neither_side(open_session, paint):
    mine, theirs = open_session(), open_session()
    paint(theirs, ELSEWHERE, SHADOW, pin=True)
    paint(mine, ON_LIT, SHADOW, pin=True)
    assert isinstance(mine.history.failure, Conflict)
    mine.history.keep_mine()
    later = open_session()
    assert_array_equal(labels(later), labels(mine))
    later.undo()
    later.undo()
    assert_array_equal(labels(later), labels(theirs))


@pytest.mark.parametrize("seed", range(3))
def test_undo_and_redo_walk_like_two_stacks(open_session, paint, seed):
    session, chance = open_session(), random.Random(seed)
    past, future = [labels(session)], []
    for _ in range(25):
        step = chance.choice(["paint", "paint", "undo", "undo", "redo", "clear", "reopen"])
        before = session.image.annotation
        if step == "paint":
            row, column = chance.randrange(110), chance.randrange(150)
            window = np.s_[row : row + 5, column : column + 9]
            paint(session, window, chance.choice([0, 1, 2]), pin=chance.random() < 0.3)
        elif step == "reopen":
            session = open_session()
        else:
            getattr(session, step)()
        if step == "undo" and len(past) > 1:
            future.append(past.pop())
        elif step == "redo" and future:
            past.append(future.pop())
        elif step in ("paint", "clear") and session.image.annotation != before:
            past, future = [*past, labels(session)], []
        assert_array_equal(labels(session), past[-1])
