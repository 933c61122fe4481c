"""Kills the program at random moments, and checks what is left.

    PYTHONPATH=tests/benchmarks python -m tests.safety.kills COUNT SEED

Each victim is forked from this process, which has loaded the engine, so a kill takes a moment.
"""

import gc
import io
import json
import os
import random
import shutil
import signal
import sys
import tempfile
import threading
import time
import traceback
import zlib
from collections import Counter
from contextlib import closing, redirect_stdout
from pathlib import Path

import cv2
import numpy as np

from napari_handshadow.cli import main
from napari_handshadow.formats import MANIFEST_NAME
from napari_handshadow.media import clips
from napari_handshadow.workflow.dataset import open_dataset
from napari_handshadow.workflow.editing.session import Session
from napari_handshadow.workflow.warm_up import WarmUp
from tests.safety.scenes import approve, dab, heads, write_clip, write_photos


def command(*words):
    with redirect_stdout(io.StringIO()):
        assert main([*map(str, words), "--jobs", "1"]) == 0


class Saving:
    """One project lives through all the kills."""

    def __init__(self, folder):
        self.source = write_photos(folder / "photos", 4)

    def reset(self):
        dataset = open_dataset(self.source, classes=(1, 2))
        with dataset.project as project:
            project.configure(method="otsu")
        self.before = heads(self.source)

    def work(self, chance, say):
        with closing(Session(open_dataset(self.source))) as session:
            for _ in range(5):
                session.go_to(chance.randrange(len(session.items)))
                session.wait()
                for step in range(12):
                    image = session.image
                    say(image.item.name, None)
                    if step == 11:
                        session.wait()
                        session.approve(image.mask)
                    elif chance.random() < 0.2 and step > 6:
                        session.undo()
                    else:
                        session.paint(dab(chance))
                    assert not session.history.failure
                    say(image.item.name, image.head and image.head.uuid)

    def check(self, said):
        now = heads(self.source)
        finished = {name: head.uuid for name, head in self.before.items()}
        finished |= {name: uuid for name, uuid in said if uuid}
        under_way = said[-1][0] if said and not said[-1][1] else None
        dataset = open_dataset(self.source)
        with dataset.project as project:
            for name, uuid in finished.items():
                head = now[name]
                for _ in range(2 * (name == under_way)):  # the first edit stores two
                    head = head if head.uuid == uuid else project.revisions.get(head.parent)
                assert head.uuid == uuid
        return "in an edit" if under_way else "between edits"


class Propagating:
    def __init__(self, folder):
        self.source = write_clip(folder / "clip", 30)

    def reset(self):
        open_dataset(self.source, classes=(1, 2, 4)).project.close()
        self.before = heads(self.source)

    def work(self, chance, say):
        with closing(Session(open_dataset(self.source))) as session:
            session.go_to(chance.randrange(4) * 7)
            session.wait()
            say(session.image.item.name, None)
            session.paint(dab(chance))
            say(session.image.item.name, session.image.head.uuid)
            say(None, None)
            for _ in range(3):
                session.set_method(chance.choice(["auto", "average"]))
                session.clips.propagate()
                session.wait()
                if session.clips.can_undo:
                    session.undo()
                    session.redo()

    def check(self, said):
        now = heads(self.source)
        kept = {n: head.uuid for n, head in self.before.items() if head.annotation.has_marks}
        for name, uuid in said:
            kept[name] = uuid
        assert all(now[name].uuid == uuid for name, uuid in kept.items() if uuid)
        return "in propagation" if None in kept else "before propagation"


class Importing:
    def __init__(self, folder):
        self.source, self.masks = write_photos(folder / "photos", 130), folder / "masks"
        self.masks.mkdir()
        self.labels = {path.name: np.ones((48, 64), np.uint8) for path in self.source.iterdir()}
        for number, (name, labels) in enumerate(self.labels.items()):
            labels[number % 40 :, : 1 + number % 50] = 2
            cv2.imwrite(str(self.masks / name), (labels - 1) * 255)

    def reset(self):
        (self.source / "labels.handshadow").unlink(missing_ok=True)

    def work(self, chance, say):
        command("import", self.source, self.masks, "--approved", "--task", "shadow")

    def check(self, said):
        if exists := (self.source / "labels.handshadow").exists():
            count = self._count()
        self.work(None, None)
        assert self._count() == len(self.labels)
        return f"with {count} imported" if exists else "before the project"

    def _count(self):
        found = heads(self.source)
        for name, head in found.items():
            assert np.array_equal(head.annotation.approved.unpack(), self.labels[name])
        return len(found)


class Exporting:
    """Of photos and a clip. Each export replaces one of another format."""

    def __init__(self, folder):
        labelled = Importing(folder)
        for path in sorted(labelled.source.iterdir())[25:]:
            path.unlink()
            (labelled.masks / path.name).unlink()
        labelled.work(None, None)
        approve(write_clip(labelled.source, 8), "walk.mp4#1", "walk.mp4#5")
        self.source, self.out = labelled.source, folder / "out"
        self.formats, self.whole = ["png", "coco", "overlay", "yolo", "tiff"], {}
        for format in self.formats:
            command("export", self.source, self.out, "--format", format)
            self.whole[format] = self._files()

    def reset(self):
        self.formats.append(self.formats.pop(0))

    def work(self, chance, say):
        command("export", self.source, self.out, "--format", self.formats[-1])

    def check(self, said):
        found, (earlier, later) = self._files(), (self.whole[f] for f in self.formats[-2:])
        assert found in (earlier, later) or MANIFEST_NAME not in found
        self.work(None, None)
        assert self._files() == later
        assert [path.name for path in self.out.parent.glob(".*")] == []
        return "earlier whole" if found == earlier else "new whole" if found == later else "halfway"

    def _files(self):
        files = (path for path in self.out.rglob("*") if path.is_file())
        return {str(path.relative_to(self.out)): zlib.crc32(path.read_bytes()) for path in files}


def run(activity, seed, seconds=None):
    """In a child, killed after ``seconds``. Gives what it said, or None if it ended first."""
    for thread in threading.enumerate():
        if thread.name.startswith("handshadow"):
            thread.join()
    activity.reset()
    # A child that frees one of our decoders waits for ever on FFmpeg's threads, which it lacks.
    vars(clips._this_thread).clear()
    gc.collect()
    with tempfile.TemporaryFile("w+") as log:
        if not (child := os.fork()):
            try:
                activity.work(
                    random.Random(seed), lambda *said: print(json.dumps(said), file=log, flush=True)
                )
            except BaseException:
                traceback.print_exc()
                os._exit(1)
            os._exit(0)
        if seconds is not None:
            time.sleep(seconds)
            os.kill(child, signal.SIGKILL)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, -signal.SIGKILL)
        log.seek(0)
        return [json.loads(line) for line in log] if status else None


def kill(count, seed, folder):
    chance, outcomes = random.Random(seed), Counter()
    for kind in (Saving, Importing, Propagating, Exporting):
        (folder / kind.__name__).mkdir()
        activity = kind(folder / kind.__name__)
        activity.reset()
        activity.work(chance, lambda *said: None)  # to load the engine here, once
        began = time.monotonic()
        run(activity, chance.random())
        seconds, left = time.monotonic() - began, count // 4
        while left:
            moment = chance.uniform(0, seconds)
            if (said := run(activity, chance.random(), moment)) is None:
                seconds *= 0.95
                continue
            has_journal = any(Path(activity.source).parent.rglob("*-journal"))
            outcomes[f"{kind.__name__}, {activity.check(said)}"] += 1
            outcomes["of all, within a transaction"] += has_journal
            left -= 1
    return outcomes


def prepare_to_fork():
    """Threads do not outlive a fork."""
    WarmUp._run = lambda self: self._finished.set()
    cv2.setNumThreads(0)


if __name__ == "__main__":
    prepare_to_fork()
    home = Path(tempfile.mkdtemp())
    os.environ["HANDSHADOW_DATA"] = str(home / "data")
    try:
        for outcome, times in sorted(kill(int(sys.argv[1]), sys.argv[2], home).items()):
            print(times, outcome)
    finally:
        shutil.rmtree(home)
