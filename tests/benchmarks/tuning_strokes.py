"""Error of shadow removal against the number of "still looks wrong" marks, by a simulated user.

The user sees the shadow-free photo, and paints the blotch where the result differs from it most.
The remover sees only the paint.
"""

import argparse
from pathlib import Path

import numpy as np
from folders import Case, cases, partner, read
from removal import labels_of
from scipy import ndimage as ndi
from skimage.color import rgb2lab

from napari_handshadow.labels import PENUMBRA, SHADOW
from napari_handshadow.matte import ShadowRemover

#: In pixels: the finest difference that the user notices, and the farthest one stroke reaches.
GLANCE, STROKE = 4, 40


def stroke(difference: np.ndarray, open_to_paint: np.ndarray) -> np.ndarray:
    seen = np.abs(ndi.gaussian_filter(difference, (GLANCE, GLANCE, 0))).sum(axis=2) * open_to_paint
    blotches = ndi.uniform_filter(seen, 25)
    worst = np.unravel_index(blotches.argmax(), seen.shape)
    near = np.hypot(*(np.indices(seen.shape) - np.reshape(worst, (2, 1, 1)))) <= STROKE
    return near & (seen > blotches[worst] / 2)


def errors(case: Case, strokes: int, undoes: bool) -> list[float]:
    labels, free = labels_of(case), rgb2lab(read(partner(case.path, "free")))
    remover, open_to_paint = ShadowRemover(case.image, labels), np.isin(labels, (SHADOW, PENUMBRA))

    def outcome(marks: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        difference = (rgb2lab(remover.remove(marks=marks).image) - free).astype(np.float32)
        return float(np.abs(difference[case.truth]).sum(axis=1).mean()), difference, marks

    error, difference, marks = outcome(np.zeros(labels.shape, bool))
    history = [error]
    for _ in range(strokes):
        paint = stroke(difference, open_to_paint)
        open_to_paint &= ~paint
        tried = outcome(marks | paint)
        if tried[0] < error or not undoes:
            error, difference, marks = tried
        history.append(error)
    return history


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", type=Path)
    parser.add_argument("--strokes", type=int, default=8)
    parser.add_argument("--undo", action="store_true", help="take back marks that did harm")
    args = parser.parse_args()
    for folder in args.sets:
        table = np.array([errors(c, args.strokes, args.undo) for c in cases(folder, "shadow")])
        print(
            f"{folder.name:16}",
            *(f"{error:5.2f}" for error in table.mean(axis=0)),
            f" better in {(table[:, -1] < table[:, 0]).sum()} of {len(table)}",
            flush=True,
        )


if __name__ == "__main__":
    main()
