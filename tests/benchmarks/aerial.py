"""One 100-megapixel photo through an editing session, an export and an import.

python tests/benchmarks/aerial.py FOLDER
"""

import gc
import sys
import threading
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import psutil

from napari_handshadow import export_labels, import_labels, remove_shadows
from napari_handshadow.workflow.dataset import open_dataset
from napari_handshadow.workflow.editing.edits import Patch
from napari_handshadow.workflow.editing.session import Session


def write_photo(path, shape=(8736, 11648)):
    """Fields, and buildings with their shadows, all over the frame."""
    random, small = np.random.default_rng(0), (shape[0] // 8, shape[1] // 8)
    ground = cv2.resize(random.uniform(130, 200, (6, 8, 3)), small[::-1], interpolation=0)
    light = np.ones((*small, 3))
    for top, left in random.integers(0, np.subtract(small, 110), (40, 2)):
        light[top + 30 : top + 110, left + 30 : left + 110] = 0.3, 0.33, 0.4
        light[top : top + 60, left : left + 60], ground[top : top + 60, left : left + 60] = 1, 215
    grain = cv2.GaussianBlur(random.normal(1, 0.25, small), (0, 0), 1.5)[..., None]
    image = cv2.resize((ground * light * grain).clip(0, 250).astype(np.uint8), shape[::-1])
    cv2.imwrite(str(path), image[..., ::-1] + random.integers(0, 5, (*shape, 1), np.uint8))


@contextmanager
def measured(title):
    process, done, peaks = psutil.Process(), threading.Event(), [0]

    def watch():
        while not done.wait(0.02):
            peaks.append(process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    done.set()
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(f"{title:22} {wall:5.1f} s, CPU {cpu:5.1f} s, peak {max(peaks) / 1e9:.1f} GB", flush=True)


def main(folder):
    photos = folder / "photos"
    photos.mkdir(parents=True)
    write_photo(photos / "aerial.jpg")
    with measured("open and suggest"):
        session = Session(open_dataset(photos, classes=(1, 2)))
        session.wait()
    for top in (4000, 6000):
        with measured("stroke"):
            stroke = np.ones((80, 900), np.uint8)
            session.paint(Patch(np.s_[top : top + 80, 5000:5900], stroke > 0, 2 * stroke))
            session.wait()
    with measured("show without shadow"):
        session.set_view(replace(session.view, removal=True))
        session.wait()
    with measured("approve"):
        session.set_view(replace(session.view, removal=False))
        session.wait()
        assert session.approve(session.image.mask)
        session.wait()
    session.close()
    del session
    gc.collect()
    for format in ("png", "coco"):
        with measured(f"export {format}"):
            assert export_labels(photos, folder / format, format, jobs=1).exported == 1
    with measured("import coco"):
        summary = import_labels(photos, folder / "coco", project=folder / "again.handshadow")
        assert summary.imported == 1
    with measured("remove-shadow"):
        assert not remove_shadows(photos, folder / "free", approved_only=True, jobs=1).failures


if __name__ == "__main__":
    main(Path(sys.argv[1]))
