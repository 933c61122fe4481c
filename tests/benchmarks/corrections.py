"""Strokes needed to repair a given mask that has one piece missing and one piece too many."""

import argparse

import numpy as np
from folders import Case, add_set_arguments, cases
from methods import task_of
from robot import LIT, Method, Solve, annotate
from scipy import ndimage as ndi

GOAL = 0.97
SHARE = 0.15  # each fault's area, as a share of the true mask's


def spoiled(case: Case) -> np.ndarray:
    random, mask = np.random.RandomState(0), case.truth.copy()
    for side in (case.truth, ~case.truth):
        off_centre = np.ones_like(side)
        off_centre.flat[random.choice(np.flatnonzero(side))] = False
        reach = np.where(side, ndi.distance_transform_edt(off_centre), np.inf)
        count = min(int(SHARE * case.truth.sum()), side.sum() - 1)
        mask ^= reach <= np.partition(reach.ravel(), count)[count]
    return np.where(mask, case.target, LIT).astype(np.uint8)


def brush(given: np.ndarray) -> Method:
    return lambda image, target: lambda strokes: np.where(strokes > 0, strokes, given)


def handshadow(given: np.ndarray) -> Method:
    from napari_handshadow import Segmenter

    def method(image: np.ndarray, target: int) -> Solve:
        return Segmenter(image, task=task_of(target), suggestion=given).segment

    return method


METHODS = {method.__name__: method for method in (brush, handshadow)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_set_arguments(parser)
    parser.add_argument("--methods", default=",".join(METHODS))
    args = parser.parse_args()
    for folder in args.sets:
        for name in args.methods.split(","):
            traces = [
                annotate(METHODS[name](spoiled(c)), c.image, c.truth, c.target, GOAL)
                for c in cases(folder, args.task)[:40]
            ]
            counts = [trace.strokes_to(GOAL) for trace in traces]
            print(f"{folder.name:16} {name:11} n={len(counts):<3} strokes {np.mean(counts):5.2f}")


if __name__ == "__main__":
    main()
