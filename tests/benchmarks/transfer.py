"""Time import and export, and their memory, on many 640 × 480 photos.

    python tests/benchmarks/transfer.py FOLDER [--count 1000] [--formats png coco] [--peers]

FOLDER has ``images/`` and ``masks/``. Its photos are cropped in many ways to make up the count.
``--peers`` times datumaro and supervision on the same set, in the readers' environment.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path

import cv2
import numpy as np

from napari_handshadow.formats import WRITERS, find_files, match_names

DATUMARO = """
import datumaro, sys
dataset = datumaro.Dataset.import_from(sys.argv[1], "voc_segmentation")
dataset.export(sys.argv[2], sys.argv[3], save_media=True)
"""
SUPERVISION = """
import supervision, sys
dataset = supervision.DetectionDataset.from_coco(
    f"{sys.argv[1]}/images/train", f"{sys.argv[1]}/annotations/instances_train.json", True)
dataset.as_yolo(*(f"{sys.argv[2]}/{name}" for name in ("images", "labels", "data.yaml")))
"""


def make_set(folder, scratch, count):
    pairs = match_names(find_files(folder / "images"), find_files(folder / "masks")).pairs
    random = np.random.default_rng(0)
    for part in ("images", "masks"):
        (scratch / part).mkdir()
    for number, (image, mask) in zip(range(count), cycle(pairs.items()), strict=False):
        top, left = random.integers(0, 60, 2)
        window = np.s_[top : top + 480, left : left + 640]
        photo = cv2.resize(cv2.imread(folder / "images" / image), (700, 540))
        truth = cv2.resize(cv2.imread(folder / "masks" / mask, 0), (700, 540)) > 127
        cv2.imwrite(scratch / f"images/{number}.jpg", photo[window])
        cv2.imwrite(scratch / f"masks/{number}.png", truth[window] * np.uint8(255))


def measure(title, count, *command):
    """The whole process, with its start-up."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    assert status == 0, title
    print(
        f"{title:26} {count / seconds:6.0f} a second {1000 * cpu / count:6.1f} ms of CPU each"
        f" {usage.ru_maxrss / 1024:6.0f} MB",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--formats", nargs="+", default=list(WRITERS))
    parser.add_argument("--peers", action="store_true")
    arguments = parser.parse_args()
    count, ours = arguments.count, (sys.executable, "-m", "napari_handshadow.cli")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        make_set(arguments.folder, scratch, count)
        source = scratch / "images"
        measure("import", count, *ours, "import", source, scratch / "masks", "--approved")
        for format in arguments.formats:
            options = "--format", format, "--split", "1", "--no-shadow-free"
            measure(format, count, *ours, "export", source, scratch / format, *options)
        if arguments.peers:
            python, out = Path(sys.prefix, "readers/bin/python"), scratch / "peer"
            for format in ("coco_instances", "voc_segmentation"):
                command = python, "-c", DATUMARO, scratch / "voc", out / format, format
                measure(f"datumaro {format}", count, *command)
            measure("supervision yolo", count, python, "-c", SUPERVISION, scratch / "coco", out)


if __name__ == "__main__":
    main()
