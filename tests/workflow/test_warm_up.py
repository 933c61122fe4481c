import subprocess
import sys

from napari_handshadow.workflow.warm_up import WarmUp

# In a new process, where no other test has loaded anything yet.
USE_AFTER_EXERCISE = """
import gc
import cv2, numba, numpy as np
from napari_handshadow.matte import labels_from_matte, remove_shadow
from napari_handshadow.media import read_photo
from napari_handshadow.samples import samples_folder
from napari_handshadow.segment import Segmenter
from napari_handshadow.suggesters.examples import example_of
from napari_handshadow.workflow.exercise import exercise

def compiled():
    kernels = [o for o in gc.get_objects() if type(o) is numba.core.registry.CPUDispatcher]
    ours = [k for k in kernels if k.py_func.__module__.startswith("napari_handshadow")]
    return {(k.py_func.__name__, signature) for k in ours for signature in k.signatures}

exercise()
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
print(len(before), compiled() - before or "")
"""


def test_the_exercise_leaves_nothing_to_compile_in_the_window():
    result = subprocess.run([sys.executable, "-c", USE_AFTER_EXERCISE], capture_output=True)
    assert result.returncode == 0, result.stderr.decode()
    count, *missed = result.stdout.decode().split()
    assert int(count) > 0
    assert " ".join(missed) == ""


def test_it_runs_once():
    first = WarmUp()
    assert first.is_running
    first.wait()
    assert not WarmUp().is_running
