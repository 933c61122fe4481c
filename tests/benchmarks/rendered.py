"""The grey-hand paper's table on rendered scenes, and the share of shadow-free ones left empty."""

import argparse

import numpy as np
from robot import overlap

from napari_handshadow import suggest
from napari_handshadow.hand_model import random_scene
from napari_handshadow.labels import HAND, LIT, PENUMBRA, SHADOW

PARTS = {"hand": [HAND], "shadow": [SHADOW, PENUMBRA], "umbra": [SHADOW], "penumbra": [PENUMBRA]}


def row(scenes, method):
    pairs = [(suggest(scene.image, "hand", method), scene.labels) for scene in scenes]
    outcomes = (2 * (truth == HAND) + (found == HAND) for found, truth in pairs)
    rejected, false_alarms, misses, hits = sum(
        np.bincount(o.ravel(), minlength=4) for o in outcomes
    )
    figures = {
        "accuracy": (hits + rejected) / (hits + rejected + misses + false_alarms),
        "sensitivity": hits / (hits + misses),
        "specificity": rejected / (rejected + false_alarms),
    }
    for part, ids in PARTS.items():
        figures[part] = np.mean([overlap(*np.isin(pair, ids)) for pair in pairs])
    return "  ".join(f"{name} {figure:.3f}" for name, figure in figures.items())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenes", type=int, default=200)
    parser.add_argument("--first-seed", type=int, default=5000)
    parser.add_argument("--colour", action="store_true")
    parser.add_argument("--methods", default="otsu,otsu-2d,skeleton,auto")
    args = parser.parse_args()
    seeds = range(args.first_seed, args.first_seed + args.scenes)
    for group, some in (("shadowed", seeds[::2]), ("clean", seeds[1::2])):
        scenes = [random_scene(s, grey=not args.colour, shadow=group == "shadowed") for s in some]
        for method in args.methods.split(","):
            print(f"{group:9} {method:9} {row(scenes, method)}", flush=True)
    if args.colour:
        unshaded = (
            random_scene(s, hand=False, shadow=False, dark_objects=1 + s % 3) for s in seeds
        )
        empty = np.mean([(suggest(scene.image) == LIT).all() for scene in unshaded])
        print(f"shadow-free scenes with dark objects that come back empty: {empty:.1%}")


if __name__ == "__main__":
    main()
