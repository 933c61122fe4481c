"""Score one answer per image: the automatic suggestion, or the cut from people's strokes."""

import argparse

import numpy as np
from folders import add_set_arguments, cases, split
from methods import method_named
from robot import overlap, selected


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_set_arguments(parser)
    parser.add_argument("--methods", default="otsu,handshadow")
    parser.add_argument("--taught", action="store_true", help="learn from 20 other images first")
    parser.add_argument("--strokes", action="store_true", help="use the set's scribbles")
    parser.add_argument("--grey", action="store_true")
    args = parser.parse_args()
    for folder in args.sets:
        examples, rest = split(cases(folder, args.task, args.grey), args.taught)
        for name in args.methods.split(","):
            method = method_named(name, examples)
            counts, overlaps = np.zeros(4), []
            for case in rest:
                strokes = case.strokes if args.strokes else np.zeros_like(case.labels)
                found = selected(method(case.image, case.target)(strokes), case.target)
                counts += np.bincount((2 * case.truth + found).ravel(), minlength=4)
                overlaps.append(overlap(found, case.truth))
            rejected, false_alarms, misses, hits = counts
            sensitivity, specificity = hits / (hits + misses), rejected / (rejected + false_alarms)
            print(
                f"{folder.name:16} {name:11} n={len(rest):<3}"
                f" BER {100 - 50 * (sensitivity + specificity):5.2f}  IoU {np.mean(overlaps):.3f}"
                f"  sensitivity {sensitivity:.3f}  specificity {specificity:.3f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
