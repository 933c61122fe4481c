"""Time a large project of 640 × 480 photos, and compare its memory with a small one's.

    python tests/benchmarks/project.py FOLDER [--count 10000] [--suggested 200]

FOLDER has ``images/`` and ``masks/``. Up to 200 crops of its photos are linked over and over to
make up the count. Commands are timed whole, with their start-up.
"""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from transfer import make_set, measure

from napari_handshadow.media import read_photo
from napari_handshadow.project import Annotation, Packed, Revision, Status
from napari_handshadow.workflow.dataset import open_dataset
from napari_handshadow.workflow.editing import edits

DIFFERENT = 200
HANDSHADOW = sys.executable, "-m", "napari_handshadow.cli"


def linked(scratch, name, count):
    folder = scratch / name
    for number in range(count):
        path = folder / f"{number // 1000}/{number}.jpg"
        path.parent.mkdir(parents=True, exist_ok=True)
        os.link(scratch / f"images/{number % DIFFERENT}.jpg", path)
    return folder


def approve_all(scratch, folder):
    """Each image gets labels of its own, so that the file is as large as a real one."""
    masks = [read_photo(scratch / f"masks/{n}.png").pixels // 255 + 1 for n in range(DIFFERENT)]
    digests = [read_photo(scratch / f"images/{n}.jpg").digest for n in range(DIFFERENT)]
    dataset = open_dataset(folder)
    with dataset.project as project, project.transaction():
        for number, item in enumerate(dataset.items):
            labels = masks[number % DIFFERENT].copy()
            labels[0, number // DIFFERENT] ^= 3
            done = edits.approved(Annotation(), labels, (1, 2), digests[number % DIFFERENT])
            project.revisions.append([Revision(item.id, done)])


def time_opening(title, folder):
    start = time.perf_counter()
    open_dataset(folder, classes=(1, 2)).project.close()
    print(f"{title:26} {time.perf_counter() - start:6.2f} s", flush=True)


def time_saving(title, folder):
    dataset, random, times = open_dataset(folder), np.random.default_rng(0), []
    with dataset.project as project:
        for item in random.choice(dataset.items, 50):
            head, strokes = project.revisions.head(item.id), np.zeros((480, 640), np.uint8)
            strokes[random.integers(470) :, random.integers(600) :][:8, :40] = 2
            start = time.perf_counter()
            marks = {"status": Status.EDITED, "strokes": Packed.of(strokes)}
            edited = Annotation(**vars(head.annotation) | marks)
            project.revisions.append([Revision(item.id, edited, head.uuid, head.uuid)])
            times.append(1000 * (time.perf_counter() - start))
    print(f"{title:26} {np.median(times):6.1f} ms, at worst {max(times):.1f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=10_000)
    parser.add_argument("--suggested", type=int, default=200)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        make_set(arguments.folder, scratch, DIFFERENT)
        measure("compiling, if need be", 2, *HANDSHADOW, "suggest", linked(scratch, "warm", 2))
        count = arguments.suggested
        measure(f"suggest {count}", count, *HANDSHADOW, "suggest", linked(scratch, "new", count))
        for count in (arguments.count // 10, arguments.count):
            folder = linked(scratch, str(count), count)
            time_opening(f"first open {count}", folder)
            approve_all(scratch, folder)
            time_opening(f"reopen {count}", folder)
            time_saving(f"save an edit {count}", folder)
            measure(f"status {count}", count, *HANDSHADOW, "status", folder)
            measure(f"export {count}", count, *HANDSHADOW, "export", folder, f"{folder}-out")


if __name__ == "__main__":
    main()
