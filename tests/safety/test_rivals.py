import os
import subprocess

import pytest

from napari_handshadow.project import Project, ProjectError, store
from tests.safety.scenes import IN_CHECKOUT, module


@pytest.mark.skipif(not hasattr(os, "fork"), reason="the rivals are forked")
@pytest.mark.parametrize("kind", ["photos", "clip"])
def test_every_edit_of_two_editors_outlives_the_other_and_a_batch(tmp_path, kind):
    command = module("rivals", tmp_path, kind, 0)
    result = subprocess.run(command, capture_output=True, text=True, **IN_CHECKOUT)
    assert result.returncode == 0, result.stderr
    assert int(result.stdout.split()[0]) > 55


@pytest.mark.parametrize("has_links", [True, False])
def test_a_new_project_never_replaces_one_made_meanwhile(tmp_path, monkeypatch, has_links):
    def no_link(*paths):
        raise PermissionError

    file = tmp_path / "labels.handshadow"
    monkeypatch.setattr(os, "link", os.link if has_links else no_link)
    Project.create(tmp_path / "first.handshadow", tmp_path, (1, 2)).close()
    monkeypatch.setattr(store, "_write_classes", lambda *_: file.write_text("theirs"))
    with pytest.raises(ProjectError, match="exists already"):
        Project.create(file, tmp_path, (1, 2))
    assert file.read_text() == "theirs"
    assert len(list(tmp_path.iterdir())) == 2
