"""Labels for clips: accuracy on folders of ``frames/`` and ``truth/`` in CDnet's codes, the
shadow's IoU on rendered hands, and frames a second beside OpenCV's subtractors."""

import argparse
import time
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from folders import read
from hand_clips import KINDS, hand_clip
from robot import overlap

from napari_handshadow import suggest_video
from napari_handshadow.labels import HAND, LIT, PENUMBRA, SHADOW

#: Frames that are not scored, while the methods without look-ahead learn the background.
LEAD_IN = 30
FROM_CDNET = np.zeros(256, np.uint8)
FROM_CDNET[[0, 50, 255]] = LIT, SHADOW, HAND


def subtracted(create, frames, _keyframes):
    subtractor = create()
    for frame in frames:
        moving = cv2.medianBlur((subtractor.apply(frame) == 255).view(np.uint8), 5)
        yield cv2.morphologyEx(moving, cv2.MORPH_CLOSE, np.ones((7, 7))) * HAND


METHODS = {
    "mog2": partial(subtracted, cv2.createBackgroundSubtractorMOG2),
    "knn": partial(subtracted, cv2.createBackgroundSubtractorKNN),
    "average": partial(suggest_video, method="average"),
    "auto": suggest_video,
}


def timed(method, frames, keyframes):
    list(method(frames[:3], {}))
    began = time.perf_counter()
    found = np.array(list(method(frames, keyframes)))
    return found, len(frames) / (time.perf_counter() - began)


def score_folder(folder, every):
    frames = [read(path) for path in sorted((folder / "frames").iterdir())]
    truth = FROM_CDNET[[read(path, "L") for path in sorted((folder / "truth").iterdir())]]
    given = {index: truth[index].copy() for index in range(every // 2, len(frames), every)}
    for name, keyframes in [*((name, {}) for name in METHODS), ("auto", given)]:
        found, rate = timed(METHODS[name], frames, keyframes)
        scored = truth > 0
        scored[[*range(LEAD_IN), *keyframes]] = False
        outcomes = 2 * (truth[scored] == HAND) + (found[scored] == HAND)
        rejected, false_alarms, misses, hits = np.bincount(outcomes, minlength=4)
        print(
            f"{folder.name:19} {name:8} {len(keyframes)} keyframes"
            f"  F {2 * hits / (2 * hits + false_alarms + misses):.3f}"
            f"  accuracy {(hits + rejected) / len(outcomes):.3f}"
            f"  precision {hits / (hits + false_alarms):.3f}"
            f"  sensitivity {hits / (hits + misses):.3f}  {rate:.0f} a second",
            flush=True,
        )
    for size in ((480, 360), (1920, 1080)):
        larger = [cv2.resize(frame, size) for frame in frames[:150]]
        rates = (f"{name} {timed(run, larger, {})[1]:.0f}" for name, run in METHODS.items())
        print(f"{folder.name:19} at {size}:", *rates, flush=True)


def score_rendered(seeds):
    for kind in KINDS:
        scores = []
        for seed in seeds:
            frames, truth = hand_clip(seed, kind)
            for keyframes in ({}, {20: truth[20]}):
                found = np.array(list(suggest_video(frames, keyframes)))
                pair = np.delete([found, truth], 20, axis=1)
                scores += [overlap(*np.isin(pair, ids)) for ids in ([SHADOW, PENUMBRA], [HAND])]
        means = np.reshape(scores, (-1, 4)).mean(axis=0)
        print(
            "{:10} shadow {:.3f}  hand {:.3f}; with a keyframe {:.3f}  {:.3f}".format(kind, *means)
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", nargs="*", type=Path, help="without any, rendered hands")
    parser.add_argument("--every", type=int, default=50, help="frames from keyframe to keyframe")
    parser.add_argument("--seeds", type=int, nargs=2, default=(500, 510), metavar=("FIRST", "STOP"))
    args = parser.parse_args()
    for folder in args.clips:
        score_folder(folder, args.every)
    if not args.clips:
        score_rendered(range(*args.seeds))


if __name__ == "__main__":
    main()
