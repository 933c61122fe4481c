import sys
import threading

import numpy as np
import pytest

from napari_handshadow.labels import HAND, LIT, SHADOW
from napari_handshadow.regions.photo import Photo
from napari_handshadow.segment import spreading
from napari_handshadow.suggesters import network
from napari_handshadow.video.change import change_scores

pytest.importorskip("torch")
pytest.importorskip("onnx")


def run(trainer, monkeypatch, *arguments):
    monkeypatch.setattr(sys, "argv", ["train", *map(str, arguments)])
    trainer.main()


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_trained_scene_network_runs_in_the_package(tmp_path, monkeypatch):
    from training import train_scenes

    run(train_scenes, monkeypatch, "hand", "--pictures", 3, "--steps", 3, "--out", tmp_path)
    monkeypatch.setattr(network, "WEIGHTS", tmp_path)
    monkeypatch.setattr(network, "_loaded", threading.local())
    scores = network.run_network("hand", Photo(np.eye(60, 90)), 96)[0]
    assert scores.shape == (64, 128, len((LIT, SHADOW, HAND)))
    assert np.isfinite(scores).all()


def test_trained_spreading_weights_fit_in_place_of_the_shipped_ones(tmp_path, monkeypatch):
    from training import train_spreading

    run(train_spreading, monkeypatch, "--pictures", 4, "--steps", 2, "--out", tmp_path)
    with np.load(tmp_path / spreading.WEIGHTS.name) as new, np.load(spreading.WEIGHTS) as shipped:
        assert {name: new[name].shape for name in new} == {n: shipped[n].shape for n in shipped}
        assert all(np.isfinite(values).all() for values in new.values())


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_trained_change_network_runs_in_the_package(tmp_path, monkeypatch):
    from training import train_change

    run(train_change, monkeypatch, "--pictures", 8, "--steps", 2, "--out", tmp_path)
    monkeypatch.setattr(network, "WEIGHTS", tmp_path)
    monkeypatch.setattr(network, "_loaded", threading.local())
    scores = change_scores(np.zeros((50, 70, 3), np.uint8), np.ones((50, 70, 3), np.uint8))[0]
    assert scores.shape == (4, 50, 70)
    assert np.isfinite(scores).all()
