"""Strokes and waiting time that each method costs a simulated annotator."""

import argparse

import numpy as np
from folders import add_set_arguments, cases, split
from methods import METHODS, method_named
from robot import annotate

SETBACK = 0.02  # a correct stroke that costs this much overlap


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_set_arguments(parser)
    parser.add_argument("--methods", default="handshadow", help=f"of {', '.join(METHODS)}")
    parser.add_argument("--taught", action="store_true", help="learn from 20 other images first")
    parser.add_argument("--limit", type=int, default=40, help="score only this many cases")
    parser.add_argument("--goal", type=float, default=0.9, help="the IoU that ends an image")
    parser.add_argument("--grey", action="store_true")
    args = parser.parse_args()
    for folder in args.sets:
        examples, rest = split(cases(folder, args.task, args.grey), args.taught)
        rest = rest[: args.limit]
        for name in args.methods.split(","):
            method = method_named(name, examples)
            method(rest[0].image, rest[0].target)(rest[0].labels)  # warm up
            traces = [annotate(method, c.image, c.truth, c.target, args.goal) for c in rest]
            waits = 1000 * np.concatenate([trace.stroke_s for trace in traces])
            gains = np.concatenate([np.diff(trace.iou) for trace in traces])
            overlaps = (np.mean([trace.iou_at(n) for trace in traces]) for n in (0, 1, 2, 5))
            print(
                f"{folder.name:16} {name:11} n={len(rest):<3}"
                f" strokes {np.mean([trace.strokes_to(args.goal) for trace in traces]):5.2f}"
                f"  unfinished {np.mean([max(trace.iou) < args.goal for trace in traces]):4.0%}"
                f"  setbacks {np.mean(gains < -SETBACK):4.0%}"
                f"  IoU@0,1,2,5 {' '.join(f'{overlap:.3f}' for overlap in overlaps)}"
                f"  prepare {1000 * np.median([trace.prepare_s for trace in traces]):5.0f} ms"
                f"  stroke {np.median(waits):4.0f} ms (p95 {np.percentile(waits, 95):.0f})",
                flush=True,
            )


if __name__ == "__main__":
    main()
