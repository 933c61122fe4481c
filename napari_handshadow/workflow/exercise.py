"""Run as a program: use every path of a part of the engine once, printing how far it is."""

import sys
from itertools import product

import numpy as np
from numba.core import event

from ..compiled import kernels
from ..labels import HAND, LIT, SHADOW, TASK_CLASSES
from ..matte import remove_shadow
from ..segment import Segmenter
from ..suggesters.examples import example_of
from ..video import METHODS, suggest_video
from .warm_up import GESTURES, LABELS, POSES


class _Reporter(event.Listener):
    def __init__(self) -> None:
        self._done: set[object] = set()

    def on_start(self, _: event.Event) -> None:
        pass

    def on_end(self, ended: event.Event) -> None:
        self._done |= {ended.data["dispatcher"]}.intersection(kernels)
        _report(len(self._done), len(kernels))


def _report(done: int, total: int) -> None:
    print(done, total, flush=True)


def exercise_labels() -> None:
    # Large photos are refined on their own pixels, so each common type has its own code.
    for side, channels, kind in ((96, 1, "u1"), (1200, 3, "u1"), (1200, 3, "u2"), (1200, 1, "f4")):
        image = np.full((side, side, channels), (210, 150, 120)[:channels], kind).squeeze()
        image[side // 4 : side // 2, side // 4 :] //= 3
        strokes = np.zeros((side, side), np.uint8)
        strokes[side // 3, side // 3 : side // 2] = LIT
        strokes[-side // 8, : side // 2] = SHADOW
        for task, classes in TASK_CLASSES.items():
            strokes[side // 8, : side // 2] = HAND if HAND in classes else 0
            segmenter = Segmenter(image, "hand" if task == "hand" else "shadow")
            segmenter.region_outlines()
            for start in (segmenter.suggestion, segmenter.segment(strokes)):
                segmenter.starting_from(start).segment(strokes, np.zeros_like(strokes))
    # The matte is applied to a window, whose code differs where that spans the whole width.
    for kind, width in product(("u1", "u2", "f4"), (48, 1200)):
        image, labels = np.full((48, width, 3), 200, kind), np.full((48, width), LIT, np.uint8)
        image[16:32, 16:32], labels[16:32, 16:32] = 70, SHADOW
        remove_shadow(image, labels, marks=labels == SHADOW)
    # Learning describes regions in ways that the built-in methods do not.
    example_of(image, labels, task="hand")
    # A clip, small and large, with and without a keyframe.
    for side, method in product((96, 900), METHODS):
        frames = np.full((6, side, side, 3), (210, 150, 120), np.uint8)
        for number, frame in enumerate(frames):
            frame[side // 4 : side // 2, number * side // 6 : (number + 1) * side // 6] //= 3
        keyframe = np.where(frames[2, ..., 0] < 100, HAND, LIT).astype(np.uint8)
        for keyframes in ({}, {2: keyframe}):
            list(suggest_video(list(frames), keyframes, method=method))


def exercise_poses() -> None:
    from ..pose import load_prototypes
    from .poses.fitting import rehearse

    load_prototypes(_report)
    rehearse()


def exercise_gestures() -> None:
    from ..gesture import learn_gestures, observe

    mask = np.zeros((24, 24), bool)
    mask[6:18, 6:18] = True
    seen = observe([mask] * 4, lambda _: mask)
    model = learn_gestures([(seen, "a")])
    model.classify(seen)
    model.read(seen)
    model.track(seen)


if __name__ == "__main__":
    if sys.argv[1] == LABELS:
        event.register("numba:compile", _Reporter())
    {LABELS: exercise_labels, POSES: exercise_poses, GESTURES: exercise_gestures}[sys.argv[1]]()
