import numpy as np
import pytest
from numpy.testing import assert_array_equal

from napari_handshadow import Review, import_labels, suggest_labels
from napari_handshadow.formats.writing.pictures import png
from napari_handshadow.project import Annotation, Packed, Status
from napari_handshadow.workflow.review.doubt import Doubt


def opinion(labels, steps):
    return Annotation(start=Packed.of(labels), confidence=Packed.of(np.uint8(steps)))


def test_doubt_follows_the_log_odds_and_spares_outlines_and_ignored_pixels():
    labels = np.ones((60, 80), np.uint8)
    labels[10:40, 10:40] = 2
    assert Doubt(labels, opinion(labels, [[32]]), (1, 2)).chances == pytest.approx(1 / (1 + np.e))
    sure = opinion(labels, [[200]])
    assert Doubt(np.roll(labels, 2, 1), sure, (1, 2)).dispute()[0] == 0
    assert Doubt(np.where(labels == 2, np.uint8(3), labels), sure, (1, 2, 3)).dispute()[0] == 0
    assert Doubt(np.where(labels == 2, np.uint8(0), labels), sure, (1, 2)).dispute()[0] == 0
    forgotten = np.ones_like(labels)
    assert Doubt(forgotten, opinion(labels, [[16]]), (1, 2)).dispute()[0] == 0
    score, area = Doubt(forgotten, sure, (1, 2)).dispute()
    assert score == 1
    assert_array_equal(area, labels == 2)


def test_a_wrong_import_comes_first_and_stays_as_it_was(labelled_folder, stored_labels, tmp_path):
    folder, truths = labelled_folder(approved=4)
    (masks := tmp_path / "masks").mkdir()
    (masks / "5.png").write_bytes(png(np.uint8(255) * (truths[5] == 2)))
    (masks / "6.png").write_bytes(png(np.uint8(255) * (truths[6] != 2)))
    import_labels(folder, masks)
    imported = stored_labels(folder)["6.png"]
    with Review(folder) as review:
        assert (review.rate().rated, review.rate().rated) == (4, 0)
        order = list(review.images(order="uncertain"))
        assert order[0] == "6.png"
        assert order[4:] == ["0.png", "1.png", "2.png", "3.png"] == list(review.images("approved"))
        assert list(review.images("unfinished", "certain")) == order[3::-1]
    assert_array_equal(stored_labels(folder)["6.png"], imported)


def test_a_wrong_approval_is_flagged_until_someone_rules(labelled_folder, approve_as):
    folder, truths = labelled_folder(count=12, approved=12)
    approve_as(folder, "5.png", 3 - truths[5])
    with Review(folder) as review:
        assert review.status().unchecked == 12
        assert review.find_disputes().disputed == 1
        assert list(review.images("disputed")) == ["5.png"]
        review.restore("5.png", None)
        assert review.find_disputes().disputed == 0
        assert review.status().unchecked == 0


def test_what_the_thumbnails_showed_is_approved_whatever_happens_after(
    photos, stored_labels, open_session, paint
):
    session = open_session()
    with Review(photos) as review:
        shown = list(review.thumbnails(["1.png", "2.png", "3.png"]))
        session.project.configure(method="otsu-2d")
        suggest_labels(photos)
        paint(session, np.s_[:9, :9], 2)
        summary = review.approve(shown)
        assert list(summary.failures) == ["1.png"]
        for proof in shown[1:]:
            assert_array_equal(stored_labels(photos)[proof.item.path], proof.labels.unpack())
        assert list(review.images("approved")) == ["2.png", "3.png"]
        review.approve(review.thumbnails(["4.png"]))
    with Review(photos) as review:
        assert review.undo_approving() == ["4.png"]
        assert review.undo_approving() == ["2.png", "3.png"]
        assert review.undo_approving() == []
        assert review.images("approved") == {}


def test_restoring_is_one_more_step(labelled_folder, approve_as, open_session):
    folder, truths = labelled_folder(approved=1)
    approve_as(folder, "0.png", truths[1])
    with Review(folder) as review:
        review.restore("0.png", review.versions("0.png")[0])
        assert len(review.versions("0.png")) == 2
    session = open_session(folder)
    assert_array_equal(session.image.annotation.approved.unpack(), truths[0])
    session.undo()
    session.wait()
    assert_array_equal(session.image.mask.labels, truths[1])


def test_a_session_goes_through_an_arranged_list(open_session):
    session = open_session()
    first, _, third, fourth = session.items
    session.arrange([fourth, first, third], "new")
    for expected in (fourth, first, third):
        session.wait()
        assert session.image.item is expected
        assert not session.list_is_finished
        session.approve(session.image.mask)
    assert session.count(Status.APPROVED) == 3
    assert session.list_is_finished
    assert not session.is_finished
