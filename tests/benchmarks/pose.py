"""Hand poses: keypoints on sets of photos, joint angles on rendered hands, and a large photo.

A set has images/, masks/ and a keypoints.json that maps each stem to 21 [x, y] points.
"""

import argparse
import json
import time
import tracemalloc
from pathlib import Path

import cv2
import numpy as np
from folders import cases
from posed_hands import BEYOND_KNUCKLES, correct, hide_a_fifth, no_hand, posed_hand
from sklearn.metrics import roc_auc_score

from napari_handshadow import estimate_poses, suggest
from napari_handshadow.hand_model.skeleton import turn
from napari_handshadow.labels import FIRST_OWN_CLASS, LIT
from napari_handshadow.pose import ANGLE_NAMES, PoseFitter, load_prototypes

BAD = 0.6  # a pose with a lower PCK should have been called poor


def timed(function, *args, **options):
    began = time.process_time()
    return function(*args, **options), 1000 * (time.process_time() - began)


def report(name, inputs, truths, scored=slice(None)):
    """Prints a row, and returns the best pose of each input, or None."""
    results, times = zip(*(timed(estimate_poses, *one) for one in inputs), strict=True)
    poses = [found[0] if found else None for found in results]
    scores, confidences, poor = np.array(
        [
            (correct(pose.keypoints, truth)[scored].mean(), pose.confidence, pose.is_poor)
            if pose
            else (0, 0, 1)
            for pose, truth in zip(poses, truths, strict=True)
        ]
    ).T
    bad = scores < BAD
    area = roc_auc_score(~bad, confidences) if 0 < bad.mean() < 1 else np.nan
    print(
        f"{name:28} n={len(poses):<3} PCK {scores.mean():.3f}  {np.median(times):3.0f} ms"
        f"  called poor: {poor[bad].sum():.0f} of {bad.sum()} bad,"
        f" {poor[~bad].sum():.0f} of {(~bad).sum()} good  AUC {area:.2f}"
    )
    return poses


def corrections(inputs, truths):
    """Fixes the worst keypoint three times over. PCK counts the fixed ones, then only the rest."""
    scores, times = [], []
    for one, truth in zip(inputs, truths, strict=True):
        fitter = PoseFitter(*one)
        for pose in fitter.estimate()[:1]:
            for _ in range(3):
                worst = int(np.linalg.norm(pose.keypoints - truth, axis=1).argmax())
                fixed = pose.fixed | {worst: truth[worst]}
                quick = timed(fitter.refit, pose, fixed, quick=True)[1]
                pose, full = timed(fitter.refit, pose, fixed)
                right = correct(pose.keypoints, truth)
                scores.append((right.mean(), np.delete(right, list(fixed)).mean()))
                times.append((quick, full))
    every, free = np.reshape(scores, (-1, 3, 2)).mean(axis=0).T.round(3)
    quick, full = np.median(times, axis=0)
    print(f"  1, 2, 3 points fixed: PCK {every}, of the rest {free}; {quick:.1f} and {full:.0f} ms")


def photos(folder):
    reference = json.loads((folder / "keypoints.json").read_text())
    chosen = [case for case in cases(folder, "hand") if case.path.stem in reference]
    truths = [np.array(reference[case.path.stem])[:, ::-1] for case in chosen]
    inputs = [(case.image, case.labels) for case in chosen]
    report(folder.name, inputs, truths)
    corrections(inputs, truths)
    report("  automatic masks", [(c.image, suggest(c.image, task="hand")) for c in chosen], truths)
    report("  no labels", [(case.image, None) for case in chosen], truths)


def rendered(seeds):
    scenes, truths = zip(*map(posed_hand, seeds), strict=True)
    pairs = list(zip(scenes, seeds, strict=True))
    for name, inputs in {
        "rendered": [(scene.image, scene.labels) for scene in scenes],
        "  a fifth behind an object": [hide_a_fifth(*pair, FIRST_OWN_CLASS) for pair in pairs],
        "  a fifth bitten out": [hide_a_fifth(*pair, LIT) for pair in pairs],
    }.items():
        poses = report(name, inputs, [scene.keypoints for scene in scenes], BEYOND_KNUCKLES)
        found = [(pose, truth) for pose, truth in zip(poses, truths, strict=True) if pose]
        errors = np.abs(
            [[p.angles[n] for n in ANGLE_NAMES[:20]] - t.fingers.ravel() for p, t in found]
        )
        sides = np.mean([(pose.side == "left") == truth.left for pose, truth in found])
        mean, median = errors.mean(), np.median(errors)
        print(f"    angle error {mean:.1f}°, median {median:.1f}°; side right {sides:.2f}")
    angles = np.array([truth.fingers for truth in truths])
    print(f"  always the median pose: {np.abs(angles - np.median(angles, axis=0)).mean():.1f}°")
    views = [turn(37 * seed, 0, (-1) ** seed * (60 + seed % 61)) for seed in seeds[::2]]
    sideways = [posed_hand(s, rotation=view)[0] for s, view in zip(seeds, views, strict=False)]
    inputs = [(scene.image, scene.labels) for scene in sideways]
    report("  edge on, within 30°", inputs, [one.keypoints for one in sideways], BEYOND_KNUCKLES)
    confident = sum(any(not p.is_poor for p in estimate_poses(*no_hand(seed))) for seed in seeds)
    print(f"  heads, boxes and lumps taken for a hand: {confident} of {len(seeds)}")


def large(seed):
    scene = posed_hand(seed, shape=(300, 400))[0]
    image = cv2.resize(scene.image, (4000, 3000))
    labels = cv2.resize(scene.labels, (4000, 3000), interpolation=cv2.INTER_NEAREST)
    for name, given in (("12 MP", labels), ("12 MP, no labels", None)):
        report(name, [(image, given)] * 3, [10 * scene.keypoints + 4.5] * 3, BEYOND_KNUCKLES)
        tracemalloc.start()
        estimate_poses(image, given)
        print(f"    {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB beyond its inputs")
        tracemalloc.stop()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", type=Path)
    parser.add_argument("--hands", type=int, default=100, help="how many to render")
    parser.add_argument("--first-seed", type=int, default=5000)
    args = parser.parse_args()
    print(f"prototypes ready in {timed(load_prototypes)[1] / 1000:.1f} s")
    for folder in args.sets:
        photos(folder)
    if args.hands:
        rendered(range(args.first_seed, args.first_seed + args.hands))
        large(args.first_seed)


if __name__ == "__main__":
    main()
