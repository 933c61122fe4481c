"""Time every command and every array function, at the usual size and at ten times that.

    python tests/benchmarks/everywhere.py FOLDER [--only commands|functions]

FOLDER has ``images/`` and ``masks/`` of hands. Each row is a process of its own, with its peak
memory. Commands are timed with their start-up, and functions on their second call.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
from footage import scene, write_video
from transfer import make_set

import napari_handshadow as api

PHOTOS, FRAMES = 20, 150
#: Run in this order, in a folder with ``images/``, ``masks/``, ``copy/`` and ``clip/``.
COMMANDS = [
    "suggest images --task hand",
    "remove-shadow images free",
    "review images --order uncertain",
    "import images masks --approved",
    "status images",
    "export images coco --format coco",
    "export images poses --format coco-keypoints --include-unapproved",
    "import copy coco --task hand --approved",
    "merge images copy/labels.handshadow",
    "evaluate images",
    "suggest clip",
    "export clip frames --include-unapproved",
    "export clip overlay --format overlay",
    "remove-shadow clip clip-free",
]
FUNCTIONS = "suggest", "stroke", "remove_shadow", "estimate_poses", "suggest_video", "gestures"


def whole(*command, folder=None):
    """Seconds and peak megabytes of a process, and what it printed."""
    began = time.perf_counter()
    with subprocess.Popen(
        command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as process:
        said = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, (command, said[-500:])
    return time.perf_counter() - began, usage.ru_maxrss / 1024, said


def time_commands(source, scale):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        make_set(source, folder, PHOTOS * scale)
        shutil.copytree(folder / "images", folder / "copy")
        (folder / "clip").mkdir()
        frames = (scene(number, (360, 480))[0] for number in range(FRAMES * scale))
        write_video(folder / "clip/clip.mp4", frames, preset="veryfast")
        for command in COMMANDS:
            program = sys.executable, "-m", "napari_handshadow.cli", *command.split()
            seconds, memory, _ = whole(*program, folder=folder)
            print(f"x{scale:<3} {command[:44]:44} {seconds:7.2f} s {memory:6.0f} MB", flush=True)


def call_of(function, scale):
    from napari_handshadow.hand_model import random_scene

    still, size = random_scene(1), (round(640 * scale**0.5), round(480 * scale**0.5))
    if function in ("suggest_video", "gestures"):
        hand = cv2.resize(still.image, (480, 360))
        frames = [np.roll(hand, 4 * number, axis=1) for number in range(30)] * (
            FRAMES * scale // 30
        )
        if function == "gestures":
            return lambda: api.learn_gestures([(frames[:30], "swipe")]).detect(frames)
        frames = [scene(number, (360, 480))[0] for number in range(30)] * (FRAMES * scale // 30)
        return lambda: sum(1 for _ in api.suggest_video(frames))
    image = cv2.resize(still.image, size)
    labels = cv2.resize(still.labels, size, interpolation=cv2.INTER_NEAREST)
    if function == "stroke":
        segmenter, strokes = api.Segmenter(image, "hand"), np.zeros_like(labels)
        strokes[20:30, 20:200] = 2
        return lambda: segmenter.segment(strokes)
    return lambda: getattr(api, function)(image, "hand" if function == "suggest" else labels)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=("commands", "functions"))
    parser.add_argument("--scales", type=int, nargs="+", default=(1, 10))
    parser.add_argument("--call", help=argparse.SUPPRESS)
    args = parser.parse_args()
    for scale in args.scales:
        if args.call:
            (call := call_of(args.call, scale))()
            began = time.perf_counter()
            call()
            print(time.perf_counter() - began)
            return
        if args.only != "functions":
            time_commands(args.folder, scale)
        for function in FUNCTIONS * (args.only != "commands"):
            options = args.folder, "--call", function, "--scales", str(scale)
            _, memory, said = whole(sys.executable, __file__, *options)
            print(f"x{scale:<3} {function:44} {float(said):7.3f} s {memory:6.0f} MB", flush=True)


if __name__ == "__main__":
    main()
