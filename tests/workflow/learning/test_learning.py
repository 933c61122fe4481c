import threading
import time
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from napari_handshadow.project import Project, ProjectError, new_class
from napari_handshadow.suggesters import deep, examples, learned
from napari_handshadow.workflow import labelling
from napari_handshadow.workflow.batches.suggesting import suggest_all
from napari_handshadow.workflow.dataset import open_dataset
from napari_handshadow.workflow.learning import deep_choice, lessons
from napari_handshadow.workflow.learning.lessons import Tutor, start_from


def settle(session):
    """Until learning has ended, and the next image has taken it on."""

    def is_settled():
        session.wait()
        following = session._images.get(session._likely_next())
        is_taken = not following or following._learned is session.learner.learned
        return not session.learner.is_busy and is_taken

    for _ in range(30_000):
        if is_settled():
            return
        time.sleep(0.01)
    raise TimeoutError


def finds_the_disc(labels, truth, kind=2):
    return (labels[:, 65:][truth[:, 65:] == kind] == kind).mean() > 0.8


@pytest.fixture
def taught(monkeypatch):
    """The labels and classes of every example that is made."""
    made, example_of = [], examples.example_of

    def spy(image, labels, vouched, **options):
        made.append((labels, vouched))
        return example_of(image, labels, vouched, **options)

    monkeypatch.setattr(examples, "example_of", spy)
    return made


def test_it_improves_the_next_image_and_never_the_one_on_screen(labelled_folder, open_session):
    folder, truths = labelled_folder()
    with Project(folder / "labels.handshadow") as project:
        project.configure(last_item=next(i.id for i in project.items() if i.path == "4.png"))
    session = open_session(folder)
    shown = session.image.mask
    settle(session)
    assert "helps" in session.learner.status
    assert session.image.mask is shown
    assert not finds_the_disc(shown.labels, truths[4])
    session.skip()
    session.wait()
    assert finds_the_disc(session.image.mask.labels, truths[5])


def test_nothing_waits_for_learning(labelled_folder, open_session, paint, monkeypatch):
    go_on, fit = threading.Event(), learned.fit
    monkeypatch.setattr(learned, "fit", lambda *a: go_on.wait() and fit(*a))
    session = open_session(labelled_folder()[0])
    try:
        for index in (4, 5):
            session.go_to(index)
            session.wait()
            paint(session, np.s_[85:88, 5:30], 2)
            assert session.approve(session.image.mask)
        assert session.learner.is_busy
    finally:
        go_on.set()
    settle(session)
    assert session.learner.learned.model.examples == 6


def test_only_approvals_teach_and_each_is_read_once(labelled_folder, open_session, paint, taught):
    session = open_session(labelled_folder(approved=2)[0])
    settle(session)
    session.go_to(2)
    session.wait()
    paint(session, np.s_[85:88, 5:30], 2)
    settle(session)
    assert len(taught) == 2
    session.approve(session.image.mask)
    settle(session)
    assert len(taught) == session.learner.learned.model.examples == 3
    session.undo()
    assert session.learner.learned is None
    settle(session)
    assert (len(taught), session.learner.learned.model.examples) == (3, 2)


def test_a_class_added_later_is_not_taught_as_absent(labelled_folder, taught):
    path = labelled_folder(approved=2)[0] / "labels.handshadow"
    with Project(path) as project:
        project.save_class(new_class(project.classes, "Cup"))
    assert set(Tutor(path).teach(None).model.trials) == {2}
    assert {vouched for _, vouched in taught} == {(1, 2)}


def test_the_sample_is_bounded_recent_and_stable():
    def lesson(number):
        digest = np.random.default_rng(number).bytes(8).hex()
        return lessons._Lesson(None, lessons.Approval(number, digest, "", ()), None, b"", ())

    def chosen(newest):
        return {each.approval.item for each in lessons._chosen(everything[-newest:], [])}

    everything = [lesson(number) for number in range(2000, 0, -1)]
    assert len(chosen(2000)) == learned.MOST_EXAMPLES
    assert chosen(2000) >= set(range(1991, 2001))
    assert all(len(chosen(count + 1) - chosen(count)) <= 2 for count in range(50, 2000, 97))


def test_another_projects_classes_are_matched_by_name_not_number(labelled_folder, open_session):
    theirs, _ = labelled_folder("theirs", disc=6, own=("Pen", "cup"))
    ours, truths = labelled_folder("ours", count=2, approved=0, disc=5, own=("Cup",), seed=1)
    dataset = open_dataset(ours)
    with dataset.project as project:
        assert "4 approved images" in start_from(project, theirs)
        assert [known.name for known in project.classes[4:]] == ["Cup", "Pen"]
        with pytest.raises(ProjectError, match="its own"):
            start_from(project, ours)
        suggest_all(dataset, Tutor(project.path).teach(None))
    session = open_session(ours)
    assert finds_the_disc(session.image.mask.labels, truths[0], 5)
    settle(session)

    theirs.rename(theirs.with_name("moved"))
    session = open_session(ours)
    settle(session)
    assert "missing" in session.learner.problem


def test_a_suggestion_that_was_edited_outlives_learning(labelled_folder, open_session, paint):
    folder, _ = labelled_folder()
    session = open_session(folder)
    session.set_method("network")
    session.go_to(5)
    session.set_method("auto")
    session.wait()
    before = session.image.mask.labels
    paint(session, np.s_[85:88, 5:30], 2)
    session.undo()
    settle(session)
    suggest_all(session.dataset, session.learner.learned)
    session.go_to(0)
    session.go_to(2)
    session.go_to(5)
    session.wait()
    assert_array_equal(session.image.mask.labels, before)


def test_a_batch_behind_the_editors_back_costs_no_edit(open_session, paint):
    session = open_session()
    suggest_all(session.dataset, None)
    session = open_session()
    shown = session.image.mask.labels
    with Project(session.project.path) as project:
        project.configure(method="otsu")
    assert suggest_all(session.dataset, None).stored == 4
    paint(session, np.s_[100:104, 110:140], 2)
    assert session.history.failure is None
    assert open_session().image.annotation.has_marks
    session.undo()
    session.wait()
    assert_array_equal(session.image.mask.labels, shown)


def test_each_label_records_the_method_it_began_from(open_session):
    session = open_session()
    for method, on in (("otsu", True), ("skeleton", True), ("otsu", False)):
        session.set_method(method)
        session.set_suggestions(on)
        session.wait()
        session.approve(session.image.mask)
    heads = [session.project.revisions.head(item.id) for item in session.items[:3]]
    assert [head.annotation.method for head in heads] == ["otsu", "auto", None]


def test_deep_is_this_users_choice_and_not_the_projects(
    labelled_folder, open_session, monkeypatch, tmp_path
):
    encoded = []

    def encode(view, source):
        encoded.append(source)
        return np.resize(view[7::14, 7::14].astype("f2"), (*view[::14, ::14].shape[:2], 384))

    monkeypatch.setattr(deep, "_encode", encode)
    folder, _ = labelled_folder()
    session = open_session(folder)
    settle(session)
    assert not encoded
    session.learner.set_deep(str(tmp_path))
    settle(session)
    assert session.learner.learned.model.deep_source == str(tmp_path)
    assert open_session(folder).learner.deep == str(tmp_path)
    monkeypatch.setenv("HANDSHADOW_DATA", str(tmp_path / "someone-else"))
    assert open_session(folder).learner.deep is None


def test_learning_goes_on_when_the_deep_model_fails(labelled_folder, open_session, monkeypatch):
    def offline(source):
        raise ValueError("no connection")

    monkeypatch.setattr(deep, "_encoder", offline)
    session = open_session(labelled_folder(approved=2)[0])
    session.learner.set_deep("unreachable")
    settle(session)
    assert "no connection" in session.learner.problem
    assert session.learner.learned.model.deep_source is None


def test_deep_without_the_extra_says_what_to_install(monkeypatch):
    monkeypatch.setattr(deep_choice, "find_spec", lambda name: None)
    with pytest.raises(ProjectError, match="pip install"):
        deep_choice.checked_source(None)


def test_clear_returns_to_an_import_even_after_approval(open_session, paint):
    session = open_session()
    mask = np.ones((120, 160), np.uint8)
    mask[:20] = 2
    start = labelling.Packed.of(mask)
    imported = replace(session.image.annotation, origin="import", start=start, confidence=None)
    session.history.edit(session.image.item.id, None, imported, imported)
    session.history.save()
    session = open_session()
    assert suggest_all(session.dataset, None).left_alone == 1
    paint(session, np.s_[100:104, 110:140], 2)
    session.approve(session.image.mask)
    session.go_to(0)
    session.wait()
    session.clear()
    session.wait()
    assert_array_equal(session.image.mask.labels, mask)
