"""Time each of the editor's features in the real window, at the usual size and at ten times that.

    xvfb-run -a -s "-screen 0 1400x900x24" python tests/benchmarks/editor_features.py FOLDER

FOLDER has ``images/`` and ``masks/`` of hands. Each group runs in a process of its own, after the
engine has been loaded. A row runs from the user's action until its result is on screen, and gives
the window's longest stall meanwhile and the process's peak memory so far.
"""

import argparse
import faulthandler
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import napari
from editor import Watch, write_photos
from everywhere import FRAMES, PHOTOS
from footage import scene, write_video
from qtpy.QtCore import QPoint, Qt
from qtpy.QtTest import QTest
from qtpy.QtWidgets import QFileDialog
from transfer import make_set

from napari_handshadow.labels import TASK_CLASSES
from napari_handshadow.ui.launch import give_the_photo_room, share_one_heap
from napari_handshadow.ui.panels.review_grid import Grid
from napari_handshadow.workflow.editing.display import Look
from napari_handshadow.workflow.warm_up import warm_up

MEGAPIXELS = 0.3
_PATIENCE_SECONDS = 400
HANDS = TASK_CLASSES["hand"]


class Bench(Watch):
    def until_drawn(self, action):
        start = time.perf_counter()
        action()

        def is_shown():
            canvas, image = self.editor.canvas, self.editor.session.image
            assert not image.problem, image.problem
            return (
                not image.busy and canvas.shows_all_of(image) and not canvas._next_frame.isActive()
            )

        self.wait(is_shown)
        self.canvas.repaint()
        return 1000 * (time.perf_counter() - start)

    def row(self, title, action, until=None):
        self.pause(0.7)
        self.gaps.clear()

        def whole():
            action()
            if until:
                self.wait(until)

        seconds, stall = self.until_drawn(whole) / 1000, max(self.gaps, default=0)
        print(f"  {title:28}{seconds:7.2f} s {stall:6.0f} ms {self.peak_bytes / 1e6:6.0f} MB")

    def key(self, title, command, until=None):
        self.row(title, partial(self.editor.do, command), until)

    def job(self, title, drawer, job):
        if not self.dock.drawers.panels[drawer].isVisible():
            self.dock.drawers.toggle(drawer)
        self.row(title, job.start.click, lambda: not job.is_running)
        assert not job.failures, job.failures

    def drag(self, title, start, until=None):
        end = start + QPoint(30, 10)
        QTest.mousePress(self.canvas, Qt.LeftButton, pos=start)
        self.pause(0.05)
        QTest.mouseMove(self.canvas, end)
        self.row(title, lambda: QTest.mouseRelease(self.canvas, Qt.LeftButton, pos=end), until)


def photo(bench, source, folder, scale):
    write_photos(source / "images", folder, MEGAPIXELS * scale, 8)
    editor, middle = bench.editor, bench.canvas.rect().center()
    editor.open(folder, classes=HANDS)
    poses = editor.session.poses
    bench.until_drawn(int)
    bench.stroke(middle, "class_2")
    for command in ("removal", "removal", "keypoints"):  # each loads its part of the engine
        bench.until_drawn(partial(editor.do, command))
    bench.wait(lambda: not poses.is_busy)
    editor.change(lambda session: session.set_keypoints(False))

    bench.row("an unprepared photo", lambda: editor.change(lambda s: s.go_to(3)))
    bench.drag("a stroke", middle + QPoint(90, 0))
    bench.key("undo", "undo")
    editor.do("fill")
    bench.row("fill", lambda: QTest.mouseClick(bench.canvas, Qt.LeftButton, pos=middle))
    bench.key("snap", "snap")
    bench.key("regions", "regions")
    editor.do("regions")
    bench.row("brightness", lambda: editor.set_view(look=Look(1)))
    editor.set_view(look=Look())
    bench.key("approve, to the next", "approve")
    bench.key("without the shadow", "removal")
    editor.do("removal")
    bench.key("keypoints", "keypoints", lambda: not poses.is_busy)
    tip = editor.canvas.poses.on_screen(poses.shown[0].keypoints[8])
    bench.drag("moving a keypoint", QPoint(*tip.round().astype(int).tolist()))


def project(bench, source, folder, scale):
    make_set(source, folder, PHOTOS * scale)
    shutil.copytree(folder / "images", folder / "copy")
    editor, panels = bench.editor, bench.dock.drawers.panels
    bench.until_drawn(lambda: editor.open(folder / "copy", classes=HANDS))
    bench.dock.drawers.toggle("Import")
    bench.dock.importing.path.setText(str(folder / "masks"))
    bench.dock.importing.switches["approved"].setChecked(True)
    bench.job("import", "Import", bench.dock.importing.job)
    bench.wait(lambda: not editor.session.learner.is_busy)
    bench.job("export", "Export", bench.dock.exporting.job)
    bench.job("find disputed labels", "Review", panels["Review"].checking)

    bench.row("open", lambda: editor.open(folder / "images", classes=HANDS))
    bench.job("suggest for all", "Suggest", panels["Suggest"].job)

    def grid():
        return bench.dock.findChild(Grid)

    open_grid = partial(editor.change, panels["Review"]._open_grid)
    bench.row("a page of the grid", open_grid, lambda: all(t.is_drawn for t in grid().tiles))
    grid().reject()
    QFileDialog.getExistingDirectory = lambda *_: str(folder / "free")
    bench.job("remove all shadows", "Remove", panels["Remove"].job)
    QFileDialog.getOpenFileName = lambda *_: (str(folder / "copy/labels.handshadow"), "")
    bench.job("merge", "Review", panels["Review"].merging)


def clip(bench, source, folder, scale):
    frames = [scene(number, (360, 480))[0] for number in range(FRAMES)]
    editor, exporting = bench.editor, bench.dock.exporting
    for name, times in (("first", 1), ("clip", scale)):
        (folder / name).mkdir()
        write_video(folder / name / "clip.mp4", frames * times, preset="veryfast")
    bench.until_drawn(lambda: editor.open(folder / "first"))

    bench.row("open", lambda: editor.open(folder / "clip"))
    clips, gestures = editor.session.clips, editor.session.gestures
    bench.key("next frame", "next")
    editor.do("class_2")
    bench.drag("a stroke", bench.canvas.rect().center())
    bench.key("propagate", "propagate", lambda: not clips.job)
    bench.key("play 100 frames", "play", lambda: clips.number > 100 and not editor.do("play"))
    clips.select(0, FRAMES * scale)
    bench.key("approve all", "approve_range", lambda: not clips.job)
    bench.job("export frames", "Export", exporting.job)
    exporting.format.setCurrentText("overlay video")
    bench.job("export overlay", "Export", exporting.job)
    bench.key("undo the approval", "undo")
    clips.select(10, 40)
    editor.change(lambda _: gestures.tag("pass"))
    turn_on = partial(editor.change, lambda session: session.set_gestures(True))
    bench.row("find gestures", turn_on, lambda: not gestures.watcher.is_busy)


GROUPS = {group.__name__: group for group in (photo, project, clip)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--groups", nargs="+", choices=list(GROUPS), default=list(GROUPS))
    parser.add_argument("--scales", type=int, nargs="+", default=(1, 10))
    args = parser.parse_args()
    if len(args.groups) * len(args.scales) > 1:
        for group in args.groups:
            for scale in args.scales:
                options = "--groups", group, "--scales", str(scale)
                subprocess.run([sys.executable, "-u", __file__, args.folder, *options], check=True)
        return
    print(f"{args.groups[0]} x{args.scales[0]}: time, longest stall, peak memory")
    faulthandler.dump_traceback_later(_PATIENCE_SECONDS, exit=True)
    share_one_heap()  # as the command does
    warm_up().wait()
    viewer = napari.Viewer()
    bench = Bench(viewer)
    give_the_photo_room(bench.dock)
    bench.dock.window().resize(1366, 768)
    bench.pause(0.5)
    with tempfile.TemporaryDirectory() as folder:
        GROUPS[args.groups[0]](bench, args.folder, Path(folder), args.scales[0])
        viewer.close()


if __name__ == "__main__":
    main()
