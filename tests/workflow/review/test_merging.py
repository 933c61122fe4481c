import shutil
from concurrent.futures import CancelledError

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from napari_handshadow import Review, export_labels
from napari_handshadow.project import Project, ProjectError, Status, new_class

FILE = "labels.handshadow"


def shifted(labels, columns=10):
    return np.roll(labels, columns, axis=1)


@pytest.fixture
def pair(labelled_folder, approve_as, tmp_path):
    """Copies that shared 0 and 1. Then they redid 1, both did 2 and 3, and they alone did 4."""
    ours, truths = labelled_folder(approved=2)
    theirs = shutil.copytree(ours, tmp_path / "theirs")
    for number in (2, 3):
        approve_as(ours, f"{number}.png", truths[number])
    for number in (1, 2, 3, 4):
        labels = shifted(truths[number]) if number < 3 else truths[number]
        approve_as(theirs, f"{number}.png", labels)
    return ours, theirs, truths


def test_their_work_is_taken_and_a_conflict_is_queued(pair, stored_labels):
    ours, theirs, truths = pair
    untouched = (theirs / FILE).read_bytes()
    with Review(ours) as review:
        merged = review.merge(theirs)
        assert (merged.taken, merged.conflicts, merged.same, merged.known) == (2, 1, 1, 1)
        a, b = truths[2] == 2, shifted(truths[2]) == 2
        iou = (a & b).sum() / (a | b).sum()
        count, found = merged.agreement["Shadow"]
        assert (count, found.iou) == (2, pytest.approx((iou + 1) / 2))
        assert review.images("conflicts") == {"2.png": pytest.approx(1 - iou)}
        assert len(review.versions("1.png")) == 2
    labels = stored_labels(ours)
    assert_array_equal(labels["1.png"], shifted(truths[1]))
    assert_array_equal(labels["2.png"], truths[2])
    assert_array_equal(labels["4.png"], truths[4])
    assert (theirs / FILE).read_bytes() == untouched
    assert "For 1 image in conflict" in str(export_labels(ours, ours.parent / "out"))


@pytest.mark.parametrize("takes_theirs", [True, False])
def test_either_ruling_lasts_and_loses_neither_side(pair, stored_labels, takes_theirs):
    ours, theirs, truths = pair
    with Review(ours) as review:
        review.merge(theirs)
        shutil.copy(theirs / FILE, sent := ours.parent / "sent.handshadow")
        shutil.rmtree(theirs)
        review.restore("2.png", review.versions("2.png")[1] if takes_theirs else None)
        before = (ours / FILE).read_bytes()
        assert review.merge(sent).taken == 0
        assert (ours / FILE).read_bytes() == before
        assert review.images("conflicts") == {}
        kept = {v.revision.annotation.approved.unpack().tobytes() for v in review.versions("2.png")}
    assert kept == {truths[2].tobytes(), shifted(truths[2]).tobytes()}
    assert_array_equal(stored_labels(ours)["2.png"], shifted(truths[2], 10 * takes_theirs))


def test_the_same_file_brings_no_conflict_after_a_change_of_ours(pair, approve_as):
    ours, theirs, truths = pair
    with Review(ours) as review:
        review.merge(theirs)
        for path in ("3.png", "4.png"):
            approve_as(ours, path, truths[0])
        assert review.merge(theirs).known == 5


def test_merging_back_settles_nothing_by_itself(pair):
    ours, theirs, _ = pair
    with Review(ours) as one, Review(theirs) as other:
        one.merge(theirs)
        assert other.merge(ours).taken == 0
        assert list(other.images("conflicts")) == ["2.png"]


def test_classes_go_by_uuid_and_photos_by_content(labelled_folder, stored_labels):
    theirs, truths = labelled_folder("theirs", approved=2, disc=5, own=("Cup",))
    ours, _ = labelled_folder("ours", approved=0, own=("Pen",))
    (ours / "0.png").rename(ours / "renamed.png")
    shutil.copy(ours / "5.png", ours / "1.png")
    with Review(ours) as review:
        merged = review.merge(theirs)
    assert list(merged.failures) == ["1.png"]
    assert_array_equal(stored_labels(ours)["renamed.png"], np.where(truths[0] == 5, 6, truths[0]))
    with Project(ours / FILE) as project, Project(theirs / FILE) as other:
        assert project.classes[-1].uuid == other.classes[-1].uuid
        assert [known.name for known in project.classes[4:]] == ["Pen", "Cup"]


def test_a_project_of_other_photos_changes_nothing(labelled_folder):
    ours, theirs = labelled_folder("ours")[0], labelled_folder("theirs", seed=1)[0]
    with Project(theirs / FILE) as project:
        project.save_class(new_class(project.classes, "Cup"))
    before = (ours / FILE).read_bytes()
    with Review(ours) as review:
        assert len(review.merge(theirs).failures) == 4
        with pytest.raises(ProjectError, match="this project"):
            review.merge(ours)
    assert (ours / FILE).read_bytes() == before


def test_a_cancelled_merge_goes_on(pair):
    def cancel(done, _):
        if done == 2:
            raise CancelledError

    with Review(pair[0]) as review:
        with pytest.raises(CancelledError):
            review.merge(pair[1], progress=cancel)
        assert review.merge(pair[1]).taken == 1
        assert review.status().counts["approved"] == 5


def test_a_draft_is_a_side_too_and_undo_reopens_the_conflict(pair, open_session, paint):
    ours, theirs, truths = pair
    colleague = open_session(theirs)
    colleague.go_to(3)
    colleague.wait()
    paint(colleague, np.s_[:5, :5], 2, pin=True)
    with Review(ours) as review:
        assert review.merge(theirs).conflicts == 2
        review.restore("3.png", review.versions("3.png")[-1])
    session = open_session(ours)
    session.go_to(3)
    session.wait()
    assert session.image.item.status == Status.EDITED
    assert (session.image.mask.labels[:5, :5] == 2).all()
    assert_array_equal(session.image.annotation.approved.unpack(), truths[3])
    assert not session.image.flags
    session.undo()
    session.wait()
    assert session.image.flags
    session.approve(session.image.mask)
    assert not session.project.findings.flags(session.items[3].id)
