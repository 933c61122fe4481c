"""A long generated clip in the real window: opening, stepping, playing and propagating.

    xvfb-run -a -s "-screen 0 1400x900x24" python tests/benchmarks/clips.py [--video FILE]

A step is timed from the key until the next frame and its labels are in napari's layers, and until
they are drawn, which without a graphics card is the larger part. The clip is H.264
with B-frames and a whole picture every 250 frames. ``--video`` keeps it for the next run.
"""

import argparse
import os
import shutil
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import napari
import numpy as np
from editor import Watch
from footage import scene, write_video

from napari_handshadow.ui.launch import give_the_photo_room, share_one_heap
from napari_handshadow.workflow.warm_up import warm_up


def timed(watch, action, until):
    """Seconds on the clock, and on the processor."""
    start, busy = time.perf_counter(), time.process_time()
    action()
    watch.wait(until)
    return time.perf_counter() - start, time.process_time() - busy


def steps(watch, title, action, count=40):
    editor, handed, drawn = watch.editor, [], []
    for _ in range(count):
        watch.pause(0.15)
        start = time.perf_counter()
        action()
        if not editor.canvas.shows_all_of(editor.session.image):
            watch.wait(lambda: editor.canvas.shows_all_of(editor.session.image))
        handed.append(1000 * (time.perf_counter() - start))
        drawn.append(handed[-1] + watch.until_drawn(int))
    for what, times in {"in the layers": handed, "drawn": drawn}.items():
        median, high = np.percentile(times, (50, 90))
        print(f"{title}, {what}: median {median:.0f} ms, 90% {high:.0f} ms")


def measure(video, propagated):
    share_one_heap()  # as the command does
    viewer = napari.Viewer()
    watch = Watch(viewer)
    editor, chance = watch.editor, np.random.default_rng(0)
    give_the_photo_room(watch.dock)
    watch.dock.window().resize(1366, 768)
    watch.wait(lambda: not warm_up().is_running)
    report = "{}: {:.2f} s ({:.2f} s of processor)".format

    def has_picture():
        return editor.session.image.picture is not None

    nothing = video.with_name("nothing")
    print(
        report("making the layers, once", *timed(watch, lambda: editor.open(nothing), lambda: True))
    )
    print(report("opening, to the picture", *timed(watch, lambda: editor.open(video), has_picture)))
    print(f"then to its suggestion, with loading the engine: {watch.until_drawn(int):.0f} ms")
    clips = editor.session.clips
    count = len(clips.clip.items)

    def jump(number=None):
        number = chance.integers(count // 10) if number is None else number
        editor.change(lambda _: clips.go_to(int(number)))

    def play(title):
        watch.until_drawn(lambda: jump(0))
        seconds, busy = timed(watch, lambda: editor.do("play"), lambda: clips.number >= 100)
        editor.do("play")
        print(f"{title}: {100 / seconds:.0f} frames a second, {10 * busy:.0f} ms of processor each")

    steps(watch, "next frame", lambda: editor.do("next"))
    steps(watch, "jump", jump, 15)
    watch.until_drawn(lambda: jump(260))
    steps(watch, "previous frame", lambda: editor.do("previous"))
    play("playing")
    watch.pause(1)
    print(f"stroke: {watch.stroke(watch.canvas.rect().center(), 'class_2'):.0f} ms")

    clips.select(0, propagated - 1)
    watch.gaps.clear()
    seconds, busy = timed(watch, lambda: editor.do("propagate"), lambda: not clips.job)
    print(report(f"propagating to {propagated} frames", seconds, busy))
    print(f"longest stall meanwhile: {max(watch.gaps):.0f} ms")
    print(f"project: {editor.session.project.path.stat().st_size / propagated:.0f} bytes a frame")
    clips.deselect()
    steps(watch, "next frame, propagated", lambda: editor.do("next"))
    play("playing, propagated")
    print(report("undoing", *timed(watch, lambda: editor.do("undo"), lambda: True)))
    print(f"peak memory: {watch.peak_bytes / 1e9:.2f} GB")
    viewer.close()


def generate(video, shape, count):
    write_video(video, (scene(n, shape, period=173)[0] for n in range(count)), preset="superfast")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--video", type=Path)
    parser.add_argument("--frames", type=int, default=10_000)
    parser.add_argument("--height", type=int, default=360)
    parser.add_argument("--propagated", type=int, default=1000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.setdefault("HANDSHADOW_DATA", str(Path(scratch, ".data")))
        video, shape = Path(scratch, "clip.mp4"), (arguments.height, arguments.height * 4 // 3)
        if arguments.video and arguments.video.exists():
            shutil.copy(arguments.video, video)
        else:
            with ProcessPoolExecutor(1) as other:  # whose memory does not count
                other.submit(generate, video, shape, arguments.frames).result()
            if arguments.video:
                shutil.copy(video, arguments.video)
        measure(video, arguments.propagated)


if __name__ == "__main__":
    main()
