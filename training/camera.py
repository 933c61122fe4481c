"""Turns linear light into the photo that some camera would have saved."""

import cv2
import numpy as np
from numpy.random import Generator

from training.materials import log_uniform, noise
from training.shapes import blur


def photograph(random: Generator, light: np.ndarray, dimmest: float = 0.6) -> np.ndarray:
    size = len(light)
    light = light * np.exp(noise(random, size, 1) * random.uniform(0, 0.22))[..., None]
    exposure = log_uniform(random, dimmest, 1.3) / max(np.percentile(light[::4, ::4], 97), 0.6)
    balance = np.exp(random.normal(0, 0.07) * np.array([1, 0, -1]) + random.normal(0, 0.02, 3))
    flare = log_uniform(random, 0.0005, 0.012) * np.exp(random.normal(0, 0.12, 3))
    light = light * (exposure * balance).astype(np.float32) + flare.astype(np.float32)
    tones = cv2.pow(np.clip(blur(light, random.uniform(0.25, 0.7)), 0, 1), 1 / 2.2)
    tones += random.uniform(-0.1, 0.7) * (tones * tones * (3 - 2 * tones) - tones)
    tones += random.uniform(0, 0.6) * random.integers(2) * (tones - blur(tones, 1))
    tones += random.standard_normal(tones.shape, np.float32) * log_uniform(random, 0.001, 0.012)
    photo = np.clip(tones * 255 + 0.5, 0, 255).astype(np.uint8)
    if random.random() < 0.4:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(70, 98))]
        photo = cv2.imdecode(cv2.imencode(".jpg", photo, quality)[1], cv2.IMREAD_COLOR)
    return photo
