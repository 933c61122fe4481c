"""Rendered clips of a hand that moves and changes shape under a light that changes too."""

from dataclasses import replace

import cv2
import numpy as np

from napari_handshadow.hand_model import (
    GESTURES,
    SURFACES,
    Camera,
    Hand,
    Light,
    articulate,
    random_pose,
    render,
)

#: How far the hand strays, in centimetres, and the camera, in shares of the picture.
KINDS = {"sweeping": (11, 0), "lingering": (3, 0), "hand-held": (4, 0.03)}


def hand_clip(seed, kind, count=40, shape=(180, 240)):
    """Frames and their labels. The hand is in every frame."""
    random, (travel, shake) = np.random.default_rng(seed), KINDS[kind]
    camera = Camera(shape, random.uniform(28, 36) / min(shape), noise=random.uniform(1, 2.5))
    surface = SURFACES[random.choice(list(SURFACES))](random, camera)
    light = Light(*random.uniform((0, 45, 1, 0.12, 0.05), (360, 62, 4.5, 0.42, 0.25)).tolist())
    pose, tone, lift = random_pose(random), random.random(), random.uniform(6, 10)
    other_shape = GESTURES[random.choice(list(GESTURES))]
    middle = articulate(pose).joints.mean(axis=0)[:2] - 0.4 * lift * light.direction[:2]
    phases, switch = random.uniform(0, 7, 6), random.uniform(0.3, 0.7)
    frames, truths = [], []
    for index, time in enumerate(np.linspace(0, 1, count)):
        waves = np.sin(phases + time * np.array([7, 10, 8, 5, 9, 13]))
        fingers = pose.fingers + (other_shape - pose.fingers) * (waves[2] + 1) / 2
        position = np.r_[travel * waves[:2] * (1, 0.5) - middle, lift]
        lamp = replace(light, azimuth=light.azimuth + 25 * time, falloff=0.2 + 0.4 * time)
        hand = Hand(replace(pose, fingers=fingers, position=position), tone=tone)
        scene = render(camera, lamp, surface, hand, seed=index)
        # The light drifts, and at one moment turns dimmer and warmer.
        gain = (0.92 + 0.08 * waves[3]) * np.where(time > switch, (0.85, 0.8, 0.74), 1)
        frame, truth = cv2.transform(scene.image, np.diag(gain)), scene.labels
        if shake:
            view = cv2.getRotationMatrix2D(
                (shape[1] / 2, shape[0] / 2), 2 * waves[3], 1 + 4 * shake
            )
            view[:, 2] += shake * min(shape) * waves[4:]
            frame = cv2.warpAffine(frame, view, shape[::-1])
            truth = cv2.warpAffine(truth, view, shape[::-1], flags=cv2.INTER_NEAREST)
        frames.append(frame)
        truths.append(truth)
    return frames, truths
