from numpy.testing import assert_array_equal
from qtpy.QtWidgets import QLabel

from tests.safety.damage import DAMAGES, full_disk
from tests.safety.scenes import approve, write_photos


def test_a_bad_project_is_explained_and_the_open_one_stays(user, tmp_path):
    approve(folder := write_photos(tmp_path / "set", 3))
    file, session = folder / "labels.handshadow", user.session
    good = file.read_bytes()
    for damage, why in DAMAGES.values():
        file.write_bytes(good)
        damage(file)
        before = file.read_bytes()
        user.editor.open(folder)
        shown = [label.text() for label in user.dock.findChildren(QLabel) if label.isVisible()]
        assert any(why in text for text in shown)
        assert (user.session, file.read_bytes()) == (session, before)


def test_on_a_full_disk_the_work_waits_in_the_window(user, open_session):
    user.drag((100, 110), (100, 140))
    user.look()
    before = user.session.project.path.read_bytes()
    with full_disk(0):
        user.drag((10, 110), (10, 140))
        edited = user.look()
    assert user.dock.unsaved.isVisible() and "full" in user.dock.unsaved.text.text()
    assert user.session.project.path.read_bytes() == before
    user.click("Try again")
    assert_array_equal(open_session().image.mask.labels, edited)
