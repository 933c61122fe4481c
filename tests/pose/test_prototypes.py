import numpy as np
import pytest

from napari_handshadow.pose import cache, prior, rig
from napari_handshadow.pose import prototypes as building


def test_twenty_modes_explain_most_of_a_small_change_of_pose(prototypes):
    assert prototypes.modes.shape[1] == 20
    random, left = np.random.default_rng(0), []
    for n in random.integers(len(prototypes.shapes), size=30):
        modes, state = prototypes.modes[n], prototypes.states[n].astype(float)
        np.testing.assert_allclose(modes @ modes.T, np.eye(20), atol=1e-3)
        state[: rig.ROW] += random.normal(0, 0.08, rig.ROW)
        contour = building.describe(rig.distance_from(state, building.GRID)).ravel()
        change = (contour - prototypes.contours[n]) * np.sqrt(building.CELL_WEIGHTS)
        left.append(1 - np.sum((modes @ change) ** 2) / np.sum(change**2))
    assert np.median(left) < 0.25


@pytest.fixture
def few(monkeypatch):
    monkeypatch.setattr(building, "_PER_SHAPE", 1)


def read(path):
    """The prototypes, and the progress reported."""
    calls = []
    return cache.read_or_build(path, lambda *call: calls.append(call)), calls


def test_prototypes_are_built_once_with_progress(few, tmp_path):
    outdated, path = tmp_path / "prototypes-old.npz", tmp_path / "prototypes-new.npz"
    outdated.touch()
    built, calls = read(path)
    assert calls == sorted(calls) and len(calls) > 1
    assert calls[-1] == (len(prior.SHAPES),) * 2
    again, calls = read(path)
    assert not calls
    assert list(tmp_path.iterdir()) == [path]
    for one, other in zip(built, again, strict=True):
        np.testing.assert_array_equal(one, other)


@pytest.mark.parametrize("damage", ["empty", "cut", "flipped"])
def test_a_damaged_cache_is_built_again(few, tmp_path, damage):
    path = tmp_path / "prototypes.npz"
    built, _ = read(path)
    whole = path.read_bytes()
    half = whole[: len(whole) // 2]
    flipped = half + bytes(64) + whole[len(half) + 64 :]
    path.write_bytes({"empty": b"", "cut": half, "flipped": flipped}[damage])
    again, calls = read(path)
    assert calls
    np.testing.assert_array_equal(again.modes, built.modes)
    assert not read(path)[1]


def test_a_cache_that_cannot_be_written_is_no_failure(few, tmp_path):
    (tmp_path / "file").touch()
    assert len(read(tmp_path / "file" / "prototypes.npz")[0].shapes) == len(prior.SHAPES)


def test_the_cache_is_named_for_the_code(tmp_path, monkeypatch):
    monkeypatch.setenv("HANDSHADOW_CACHE", str(tmp_path))
    before = cache.cache_file()
    monkeypatch.setattr(cache, "_SOURCES", cache._SOURCES[1:])
    assert before.parent == tmp_path
    assert cache.cache_file() != before
