"""Gesture accuracy, rejection, detection, blur flags and speed, from one example of each gesture.

A folder holds clips named GESTURE_TAKE.mp4. Without folders, it runs on rendered gestures.
"""

import argparse
import time
from collections import defaultdict
from itertools import permutations
from pathlib import Path

import av
import gesture_clips
import numpy as np
from robot import overlap

from napari_handshadow.gesture import learn_gestures, observe, predict

IDLE_FRAMES, UNKNOWN = 30, 2
#: Frames whose smear in centimetres lies between these are neither sharp nor blurred.
SHARP, BLURRED = 0.5, 1.5


def learned(take, left_out=()):
    return learn_gestures((seen, name) for name, seen in take.items() if name not in left_out)


def naming(takes):
    right, rejected = [], []
    for examples, tests in permutations(takes, 2):
        model = learned(examples)
        right += [model.classify(seen) == name for name, seen in tests.items()]
        rejected += [learned(examples, [n]).classify(seen) is None for n, seen in tests.items()]
    return f"right {sum(right)}/{len(right)}  left out and rejected {sum(rejected)}/{len(rejected)}"


def joined(clips, order):
    """The clips end to end, each after a spell of its first two frames; and where each lies."""
    frames, ranges = [], {}
    for name in order:
        frames += clips[name][:2] * (IDLE_FRAMES // 2)
        ranges[name] = len(frames), len(frames) + len(clips[name])
        frames += clips[name]
    return frames, ranges


def range_overlap(one, other):
    return (min(one[1], other[1]) - max(one[0], other[0])) / np.ptp([*one[:2], *other[:2]])


def detection(takes, untrimmed):
    """A tag is right if it has the gesture's name and an IoU of 0.5 with its take."""
    counts, overlaps = defaultdict(int), []
    for examples, (seen, ranges) in zip(takes, untrimmed[1:] + untrimmed[:1], strict=True):
        for left_out in ((), list(ranges)[:UNKNOWN]):
            kind = "some unknown" if left_out else "all known"
            tags = learned(examples, left_out).detect(seen)
            fits = [range_overlap(tag, ranges[tag.name]) for tag in tags]
            overlaps += [fit for fit in fits if fit >= 0.5]
            counts[kind, "found"] += sum(fit >= 0.5 for fit in fits)
            counts[kind, "there"] += len(ranges) - len(left_out)
            counts[kind, "wrong"] += sum(fit < 0.5 for fit in fits)
    rows = (
        f"{kind}: found {counts[kind, 'found']}/{counts[kind, 'there']}, "
        f"wrong tags {counts[kind, 'wrong']}"
        for kind in ("all known", "some unknown")
    )
    return f"{'; '.join(rows)}; mean IoU {np.mean(overlaps):.2f}"


def measure(title, clips, rate):
    """``clips`` has one dictionary for each take, of frames by gesture."""
    observe(next(iter(clips[0].values()))[:2])
    began = time.process_time()
    takes = [{name: observe(frames, rate=rate) for name, frames in take.items()} for take in clips]
    observing = time.process_time() - began
    print(f"{title}: {naming(takes)}", flush=True)
    untrimmed = []
    for seed, take in enumerate(clips[:4]):
        frames, ranges = joined(take, np.random.default_rng(seed).permutation(list(take)))
        untrimmed.append((observe(frames, rate=rate), ranges))
    print(f"{title}: {detection(takes[:4], untrimmed)}")
    model, (seen, _) = learned(takes[0]), untrimmed[1]
    model.track(seen[:2])
    times = [time.process_time()]
    learned(takes[0])
    times.append(time.process_time())
    model.track(seen), model.read(seen)
    learning, tracking = np.diff([*times, time.process_time()])
    each = observing / sum(len(seen) for take in takes for seen in take.values())
    speed = 1 / (each + tracking / len(seen))
    print(f"{title}: {speed:.0f} frames a second; learning again {1000 * learning:.0f} ms")
    return takes


def blur(truths, takes):
    pairs = [(truth[n], take[n]) for truth, take in zip(truths, takes, strict=True) for n in take]
    smears = np.concatenate([truth.smears for truth, _ in pairs])
    flags = np.concatenate([seen.blurred for _, seen in pairs])
    blurred, sharp = flags[smears >= BLURRED], flags[smears <= SHARP]
    print(f"flagged: {blurred.mean():.1%} of {len(blurred)} blurred frames")
    print(f"flagged: {sharp.mean():.1%} of {len(sharp)} sharp frames")
    scores = defaultdict(list)
    for truth, seen in pairs:
        unflagged = type(seen)(**{**vars(seen), "blurred": np.zeros_like(seen.blurred)})
        predicted, own = predict(seen), predict(unflagged)
        for frame in np.flatnonzero(truth.smears >= BLURRED):
            for name, track, source in (
                ("predicted", predicted, frame),
                ("its own mask", own, frame),
                ("nearest sharp mask, unmoved", own, predicted.sources[frame]),
            ):
                mask = track.mask(source, gesture_clips.SHAPE)
                scores[name].append(overlap(mask, truth.masks[frame]))
    print("IoU in blurred frames:", *(f"{n} {np.mean(s):.3f};" for n, s in scores.items()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--takes", type=int, default=10, help="of each rendered gesture")
    parser.add_argument("--first-seed", type=int, default=2000)
    args = parser.parse_args()
    for folder in args.folders:
        clips = defaultdict(dict)
        for path in sorted(folder.glob("*_*.mp4")):
            name, take = path.stem.rsplit("_", 1)
            with av.open(path) as video:
                clips[take][name] = [f.to_ndarray(format="rgb24") for f in video.decode(video=0)]
                rate = float(video.streams.video[0].average_rate)
        measure(folder.name, list(clips.values()), rate)
    if not args.folders:
        seeds = range(args.first_seed, args.first_seed + args.takes)
        truths = [{n: gesture_clips.take(n, seed) for n in gesture_clips.MOVES} for seed in seeds]
        clips = [{name: take.frames for name, take in truth.items()} for truth in truths]
        blur(truths, measure("rendered", clips, gesture_clips.RATE))


if __name__ == "__main__":
    main()
