import os
import shutil
import subprocess
from pathlib import Path

import pytest

from napari_handshadow.formats import MANIFEST_NAME, Destination, accepts_export
from tests.safety.scenes import IN_CHECKOUT, module


@pytest.mark.skipif(not hasattr(os, "fork"), reason="the victims are forked")
def test_kills_at_random_moments_lose_nothing():
    result = subprocess.run(module("kills", 12, 1), capture_output=True, text=True, **IN_CHECKOUT)
    assert result.returncode == 0, result.stderr
    counts = [line.split(" ", 1) for line in result.stdout.splitlines()]
    assert sum(int(count) for count, what in counts if not what.startswith("of all")) == 12


def export(folder, data, finish=True):
    with Destination(folder) as destination:
        for name in ("images/a", "labels/a", data.decode()):
            destination.write(name, data)
        if finish:
            destination.finish({})


def files(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_a_kill_while_one_export_replaces_another_leaves_either_to_be_had(tmp_path, monkeypatch):
    """Too short a moment for a random kill to hit: each state is copied as a kill leaves it."""
    out, rename, moments = tmp_path / "live/out", Path.rename, []
    export(out, b"earlier")
    earlier = files(out)

    def copy_first(path, target):
        moments.append(shutil.copytree(out.parent, tmp_path / str(len(moments))) / "out")
        return rename(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "rename", copy_first)
        export(out, b"later")
    assert len(moments) > 8
    for left in moments:
        assert files(left) == earlier or not (left / MANIFEST_NAME).exists()
        assert accepts_export(left)
        export(left, b"cancelled", finish=False)
        assert files(left) in (earlier, files(out))
        export(left, b"later")
        assert files(left.parent) == files(out.parent)
