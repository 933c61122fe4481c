"""The editor on 12-megapixel photos, in the real window.

    xvfb-run -a -s "-screen 0 1400x900x24" python tests/benchmarks/editor.py [FOLDER]

The photos, the samples without FOLDER, are scaled to the given size. Each time runs from the
user's action until the frame with the new mask has been drawn.
"""

import argparse
import itertools
import os
import tempfile
import time
from pathlib import Path

import cv2
import napari
import numpy as np
import psutil
from qtpy.QtCore import QEventLoop, QPoint, Qt, QTimer
from qtpy.QtTest import QTest

from napari_handshadow.labels import TASK_CLASSES
from napari_handshadow.samples import samples_folder
from napari_handshadow.ui.launch import dock_of, give_the_photo_room
from napari_handshadow.ui.layers import Role


class Watch:
    """Times what happens in the window, with a heartbeat that shows when it stalls."""

    def __init__(self, viewer):
        self.dock = dock_of(viewer)
        self.editor = self.dock.editor
        self.canvas = viewer.window._qt_viewer.canvas.native
        self.canvas.frameSwapped.connect(self._on_frame)
        self.gaps, self.peak_bytes, self._drawn = [], 0, None
        self._process = psutil.Process()
        self._last = time.perf_counter()
        self._heart = QTimer(interval=2, timeout=self._beat)
        self._heart.start()

    def wait(self, condition):
        loop = QEventLoop()
        poll = QTimer(interval=2, timeout=lambda: condition() and loop.quit())
        poll.start()
        loop.exec()
        poll.stop()

    def pause(self, seconds):
        end = time.perf_counter() + seconds
        self.wait(lambda: time.perf_counter() > end)

    def until_drawn(self, action):
        start = time.perf_counter()
        action()
        self.wait(self._is_drawn)
        return 1000 * (time.perf_counter() - start)

    def stroke(self, start, key):
        self.editor.do(key)
        QTest.mousePress(self.canvas, Qt.LeftButton, pos=start)
        for step in range(1, 5):
            self.pause(0.05)
            QTest.mouseMove(self.canvas, start + QPoint(15 * step, 0))
        self.pause(0.15)
        end = start + QPoint(60, 0)
        return self.until_drawn(lambda: QTest.mouseRelease(self.canvas, Qt.LeftButton, pos=end))

    def _is_drawn(self):
        image = self.editor.session.image
        if image.problem:
            raise SystemExit(image.problem)
        if image.busy or not self.editor.canvas.layers.holds(Role.MASK, image.mask.labels):
            return False
        if self._drawn is not image.mask:
            self.canvas.update()  # a stroke that changes no label causes no frame by itself
        return self._drawn is image.mask

    def _on_frame(self):
        mask = self.editor.session and self.editor.session.image.mask
        if mask and self.editor.canvas.layers.holds(Role.MASK, mask.labels):
            self._drawn = mask

    def _beat(self):
        now = time.perf_counter()
        self.gaps.append(1000 * (now - self._last))
        self._last = now
        self.peak_bytes = max(self.peak_bytes, self._process.memory_info().rss)


def write_photos(source, folder, megapixels, count):
    width = round((megapixels * 1e6 * 4 / 3) ** 0.5)
    for number, path in zip(range(count), itertools.cycle(sorted(source.iterdir())), strict=False):
        photo = cv2.resize(cv2.imread(str(path)), (width, width * 3 // 4))
        grain = np.random.default_rng(number).integers(0, 6, photo.shape, np.uint8)
        cv2.imwrite(str(folder / f"{number}.jpg"), cv2.add(photo, grain))


def measure(folder, task, rounds):
    viewer = napari.Viewer()
    watch = Watch(viewer)
    editor = watch.editor
    give_the_photo_room(watch.dock)
    watch.dock.window().resize(1366, 768)
    first = watch.until_drawn(lambda: editor.open(folder, classes=TASK_CLASSES[task]))
    watch.stroke(watch.canvas.rect().center(), "class_1")  # loads the compiled code
    watch.pause(2)
    watch.gaps.clear()

    times = {"jump to an unprepared image": [], "mouse release to mask": [], "approve to next": []}
    chance = np.random.default_rng(0)
    for _ in range(rounds):
        jump = watch.until_drawn(lambda: editor.change(lambda s: s.go_to(s.index + 2)))
        times["jump to an unprepared image"].append(jump)
        watch.pause(0.5)
        for key in ("class_1", "class_2") * 2:
            offset = QPoint(*chance.integers(-220, 220, 2).tolist())
            took = watch.stroke(watch.canvas.rect().center() + offset, key)
            times["mouse release to mask"].append(took)
            watch.pause(0.5)
        times["approve to next"].append(watch.until_drawn(lambda: editor.do("approve")))
        watch.pause(2)

    print(f"first image, with loading the engine: {first:.0f} ms")
    for name, values in times.items():
        print(f"{name}: median {np.median(values):.0f} ms, worst {max(values):.0f} ms")
    stalls = sum(gap >= 100 for gap in watch.gaps)
    print(f"longest stall: {max(watch.gaps):.0f} ms; {stalls} of 100 ms or more")
    print(f"peak memory: {watch.peak_bytes / 1e9:.2f} GB")
    viewer.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=samples_folder() / "images")
    parser.add_argument("--task", choices=list(TASK_CLASSES), default="hand")
    parser.add_argument("--megapixels", type=float, default=12)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HANDSHADOW_DATA"] = str(Path(scratch, ".data"))
        write_photos(
            arguments.folder, Path(scratch), arguments.megapixels, 3 * arguments.rounds + 2
        )
        measure(Path(scratch), arguments.task, arguments.rounds)


if __name__ == "__main__":
    main()
