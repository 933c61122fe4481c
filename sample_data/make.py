"""Remake the samples: python sample_data/make.py"""

from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage as ndi
from skimage.graph import route_through_array

from napari_handshadow import Segmenter
from napari_handshadow.hand_model import Scene, random_scene
from napari_handshadow.labels import HAND, LIT, PENUMBRA, SHADOW

SHAPE = (480, 640)
BRUSH_RADIUS, MOST_CORRECTIONS = 4, 5
#: Name, seed, gesture, surface and skin tone. Names that end in "grey" have no colour.
SCENES = [
    ("01-spread-on-linen", 136, "spread", "cloth", 0.2),
    ("02-spread-on-paper", 112, "spread", "paper", 0.8),
    ("03-grasp-on-plaster", 135, "grasp", "plaster", 0.55),
    ("04-three-on-cloth", 150, "three", "cloth", 0.4),
    ("05-three-on-wood", 134, "three", "wood", 0.7),
    ("06-two-on-gravel", 145, "two", "gravel", 0.05),
    ("07-four-on-desk", 109, "four", "desk", 0.45),
    ("08-relaxed-on-paper-grey", 154, "relaxed", "paper", 0.95),
    ("09-two-on-plaster-grey", 121, "two", "plaster", 0.0),
    ("10-ell-on-paper-grey", 140, "ell", "paper", 0.35),
]


def stroke(room: np.ndarray, length: float) -> np.ndarray:
    """A smooth line through the middle of ``room``, which keeps clear of its edge."""
    depth = ndi.distance_transform_edt(np.pad(room, 1))[1:-1, 1:-1]
    pieces = ndi.label(depth > max(BRUSH_RADIUS + 4, 0.4 * depth.max()))[0]
    core = np.argwhere(pieces == pieces.flat[depth.argmax()])
    start = core[np.hypot(*(core - core.mean(axis=0)).T).argmax()]
    end = core[np.hypot(*(core - start).T).argmax()]
    path = np.array(route_through_array((depth + 0.01) ** -2, start, end)[0], float)
    trim = int(max(len(path) - length, 0.2 * len(path)) / 2)
    path = ndi.gaussian_filter1d(path, 14, axis=0, mode="nearest")[trim : len(path) - trim]
    off_path = np.ones_like(room)
    off_path[tuple(np.rint(path).astype(int).T)] = False
    return (ndi.distance_transform_edt(off_path) <= BRUSH_RADIUS) & room


def strokes_for(scene: Scene, sleeveless: Scene) -> np.ndarray:
    """One stroke on the hand, one in the umbra, two in full light and one on any sleeve."""
    labels = scene.labels
    strokes = np.zeros_like(labels)
    strokes[stroke(labels == HAND, 190)] = HAND
    strokes[stroke(labels == SHADOW, 150)] = SHADOW
    lit = (labels == LIT) & (scene.blocked == 0)
    for _ in range(2):
        elsewhere = ~ndi.maximum_filter(strokes == LIT, 301)
        strokes[stroke(lit & elsewhere, 170)] = LIT
    sleeve = (sleeveless.labels == HAND) & (labels == LIT)
    if sleeve.any():
        strokes[stroke(sleeve, 90)] = LIT
    return strokes


def add_corrections(scene: Scene, strokes: np.ndarray) -> None:
    """A dab on each of the deepest faults that the strokes leave, as a user would go on."""
    segmenter = Segmenter(scene.image, "hand", classes=(LIT, SHADOW, HAND))
    truth = np.where(scene.labels == PENUMBRA, SHADOW, scene.labels)
    rows, cols = np.indices(SHAPE)
    for _ in range(MOST_CORRECTIONS):
        wrong = segmenter.segment(strokes) != truth
        depth = sum(
            ndi.distance_transform_edt(wrong & (truth == kind)) for kind in np.unique(truth)
        )
        if depth.max() <= BRUSH_RADIUS + 1:
            return
        row, col = np.unravel_index(depth.argmax(), SHAPE)
        dab = np.hypot(rows - row, cols - col) <= BRUSH_RADIUS + 1
        strokes[dab] = truth[row, col]


def main() -> None:
    for name, seed, gesture, surface, tone in SCENES:
        grey = name.endswith("grey")
        make = partial(random_scene, seed, SHAPE, grey, gesture=gesture, surface=surface, tone=tone)
        scene = make()
        strokes = strokes_for(scene, make(sleeve=False))
        add_corrections(scene, strokes)
        for file, pixels in {
            f"images/{name}.jpg": scene.image,
            f"truth/{name}.png": scene.labels,
            f"strokes/{name}.png": strokes,
        }.items():
            path = Path(__file__).parent / file
            path.parent.mkdir(exist_ok=True)
            Image.fromarray(pixels).save(path, quality=88, subsampling=0, optimize=True)


if __name__ == "__main__":
    main()
