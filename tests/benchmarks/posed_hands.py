"""Rendered hands whose joint angles are known, and things that hide them or are no hands."""

from dataclasses import replace

import cv2
import numpy as np

from napari_handshadow import hand_model
from napari_handshadow.hand_model.skeleton import turn
from napari_handshadow.labels import HAND, LIT

#: The keypoints that lie at the model's joints. The others follow MediaPipe's convention.
BEYOND_KNUCKLES = np.setdiff1d(range(21), [0, 1, 2, 5, 9, 13, 17])


def correct(keypoints, truth):
    """Which keypoints are within a tenth of the longer side of the truth's bounding box."""
    return np.linalg.norm(keypoints - truth, axis=1) < 0.1 * np.ptp(truth, axis=0).max()


def posed_hand(seed, gesture=None, surface=None, sleeve=None, shape=(200, 240), **changes):
    """A scene and the pose in it: any direction and side, palm or back, tilted by up to 40°."""
    random = np.random.default_rng([7, seed])
    yaw, pitch, roll = random.uniform((-180, -20, -40), (180, 20, 40))
    pose = hand_model.random_pose(random, gesture)
    pose = replace(pose, rotation=turn(yaw, pitch, roll + 180 * random.integers(2)))
    pose = replace(pose, **changes)
    joints = hand_model.articulate(pose).joints
    middle = (joints.min(axis=0) + joints.max(axis=0)) / 2
    pose = replace(pose, position=np.r_[random.uniform(-2, 2, 2) - middle[:2], 14])
    camera = hand_model.Camera(shape, random.uniform(26, 33) / min(shape))
    light = hand_model.Light(random.uniform(0, 360), random.uniform(45, 70))
    girth, cuff, tone, sleeved = random.uniform((0.9, 0.5, 0, 0), (1.1, 7, 1, 1))
    build = hand_model.Build(girth, cuff if (sleeved < 0.4 if sleeve is None else sleeve) else None)
    drawn = random.choice(list(hand_model.SURFACES))
    under = hand_model.SURFACES[surface or drawn](random, camera)
    hand = hand_model.Hand(pose, build, tone)
    return hand_model.render(camera, light, under, hand, seed=seed), pose


def hide_a_fifth(scene, seed, label):
    """The image and labels with a disc, of class ``label``, over a fifth of the hand proper."""
    random = np.random.default_rng([8, seed])
    pixels = np.moveaxis(np.indices(scene.labels.shape), 0, -1)
    wrist, knuckle = scene.keypoints[[0, 9]]
    proper = pixels[(scene.labels == HAND) & ((pixels - wrist) @ (knuckle - wrist) > 0)]
    outline = cv2.convexHull(proper.astype(np.int32))[:, 0]
    centre = (outline[random.integers(len(outline))] + scene.keypoints[random.integers(21)]) / 2
    radius = np.percentile(np.linalg.norm(proper - centre, axis=1), 20)
    disc = np.linalg.norm(pixels - centre, axis=2) < radius
    image, labels = scene.image.copy(), scene.labels.copy()
    image[disc], labels[disc] = (40, 90, 170), label
    return image, labels


def no_hand(seed, shape=(200, 240)):
    """Labels that call something else a hand: a head on its neck, a box, or a random lump."""
    random = np.random.default_rng([9, seed])
    mask, (row, col) = np.zeros(shape, np.uint8), (side // 2 for side in shape)
    wide, tall, neck = (int(side) for side in random.uniform((34, 50, 20), (46, 64, 32)))
    if seed % 3 == 0:
        cv2.ellipse(mask, (col, row), (wide, tall), random.normal(0, 12), 0, 360, 1, -1)
        mask[row : row + tall + random.integers(40), col - neck : col + neck] = 1
    elif seed % 3 == 1:
        box = cv2.boxPoints(((col, row), (3 * neck, 2 * tall), random.uniform(0, 180)))
        cv2.fillConvexPoly(mask, box.astype(np.int32), 1)
    else:
        noise = cv2.resize(random.normal(0, 22, (7, 8)), shape[::-1], interpolation=cv2.INTER_CUBIC)
        mask = np.hypot(*np.ogrid[-row : shape[0] - row, -col : shape[1] - col]) < tall + noise
    image = np.where(mask[..., None], (200, 150, 120), (90, 100, 110)) + random.normal(
        0, 3, (*shape, 3)
    )
    return image.astype(np.uint8), np.where(mask, HAND, LIT).astype(np.uint8)
