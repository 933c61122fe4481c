"""How the engine's time grows with a photo's size and with the number of approved images."""

import argparse
import resource
import time

import cv2
import numpy as np
from folders import add_set_arguments, cases

from napari_handshadow import Segmenter, learn


def timed(function, *arguments):
    began = time.perf_counter()
    result = function(*arguments)
    return result, time.perf_counter() - began


def report(what, **seconds):
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    times = "  ".join(f"{name} {value:.3f} s" for name, value in seconds.items())
    print(f"{what:14} {times}  peak so far {peak:.0f} MB", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_set_arguments(parser)
    args = parser.parse_args()
    pairs = [(case.image, case.labels) for folder in args.sets for case in cases(folder, args.task)]
    learn(pairs[:2], args.task)  # warm up
    for count in (20, 2000):
        repeated = [pairs[index % len(pairs)] for index in range(count)]
        report(f"{count} images", learn=timed(learn, repeated, args.task)[1])
    for size in ((640, 480), (4000, 3000), (12000, 8400)):
        times = []
        for image, labels in pairs[:3]:
            segmenter, prepare = timed(Segmenter, cv2.resize(image, size), args.task)
            strokes, row = np.zeros(size[::-1], np.uint8), size[1] // 2
            strokes[row : row + size[1] // 80, size[0] // 3 : size[0] // 2] = labels.max()
            times.append((prepare, timed(segmenter.segment, strokes)[1]))
        prepare, stroke = np.median(times, axis=0)
        report(f"{size[0]} x {size[1]}", prepare=prepare, stroke=stroke)


if __name__ == "__main__":
    main()
