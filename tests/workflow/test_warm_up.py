import subprocess
import sys
import threading
from concurrent.futures import CancelledError

import pytest

from napari_handshadow.workflow.editing.jobs import Lane
from napari_handshadow.workflow.warm_up import WarmUp

# In a new process, where no other test has loaded anything yet.
START = """
import gc
import cv2, numba, numpy as np
from napari_handshadow.matte import labels_from_matte, remove_shadow
from napari_handshadow.media import read_photo
from napari_handshadow.samples import samples_folder
from napari_handshadow.segment import Segmenter
from napari_handshadow.suggesters.examples import example_of
from napari_handshadow.workflow.exercise import exercise_gestures, exercise_labels, exercise_poses

def compiled():
    kernels = [o for o in gc.get_objects() if type(o) is numba.core.registry.CPUDispatcher]
    ours = [k for k in kernels if k.py_func.__module__.startswith("napari_handshadow")]
    return {(k.py_func.__name__, signature) for k in ours for signature in k.signatures}
"""
LABELS = """
exercise_labels()
before = compiled()
photo = read_photo(min((samples_folder() / "images").iterdir())).pixels
large = cv2.resize(photo, (2000, 1500))
for image in (photo, large, photo / np.float32(255), large[..., 0].astype("u2") * 16):
    strokes = np.zeros(image.shape[:2], np.uint8)
    strokes[20:24, 20:60], strokes[-24:-20, -60:-20] = 2, 5
    Segmenter(image, "hand").segment(strokes, strokes)
    labels = Segmenter(image, method="material").segment(strokes)
    labels[100:200] = 1
    labels_from_matte(remove_shadow(image, labels, marks=strokes).matte, labels)
    example_of(image, labels, task="shadow")
"""
HANDS = """
from napari_handshadow.gesture import learn_gestures, observe
from napari_handshadow.hand_model import random_scene
from napari_handshadow.workflow.poses.fitting import Fitter

scene = random_scene(3, gesture="spread", surface="paper")
exercise_poses()
exercise_gestures()
before = compiled()
fitter = Fitter(scene.image, scene.labels)
pose = fitter.flipped(fitter.moved(fitter.suggested[0], 8, (40, 40), quick=True))
fitter.added(pose.keypoints[0], pose.keypoints[9])
seen = observe([np.roll(scene.image, 9 * n, axis=1) for n in range(12)])
learn_gestures([(seen[:8], "a")]).read(seen)
"""
END = 'print(len(before), compiled() - before or "")'


@pytest.mark.parametrize("use", [LABELS, HANDS], ids=["labels", "hands"])
def test_the_exercise_leaves_nothing_to_compile_in_the_window(use):
    result = subprocess.run([sys.executable, "-c", START + use + END], capture_output=True)
    assert result.returncode == 0, result.stderr.decode()
    count, *missed = result.stdout.decode().splitlines()[-1].split()
    assert int(count) > 0
    assert " ".join(missed) == ""


def test_it_runs_once():
    first = WarmUp()
    assert first.is_running
    first.wait()
    assert not WarmUp().is_running


def test_closing_ends_a_job_that_waits_for_it(monkeypatch):
    monkeypatch.setattr(WarmUp, "_run", lambda _: None)  # it never finishes
    lane, compiling = Lane(lambda: None), WarmUp("endless")
    compiling.progress, is_waiting = (1, 2), threading.Event()
    job = lane.submit(lambda: compiling.wait(lambda *_: is_waiting.set()))
    assert is_waiting.wait(60)
    lane.close()
    assert isinstance(job.exception(60), CancelledError)
