"""Generated clips, for tests and benchmarks: a block and its shadow cross a textured ground."""

from fractions import Fraction
from functools import cache

import av
import cv2
import numpy as np


@cache
def _ground(shape):
    grain = np.random.default_rng(0).normal(1, 0.2, shape)
    return (cv2.GaussianBlur(grain, (0, 0), 1.2)[..., None] * (170, 180, 165)).astype(np.uint8)


def scene(number, shape=(96, 128), period=40):
    """Frame ``number`` and its true labels."""
    height, width = shape
    image, labels = _ground(shape).copy(), np.ones(shape, np.uint8)
    left = round(number % period / period * width * 0.75)
    columns = slice(left, left + width // 5)
    block, shadow = slice(height // 4, height // 2), slice(height // 2, height * 3 // 4)
    image[shadow, columns] = image[shadow, columns] * (0.5, 0.52, 0.56)
    image[block, columns] = 215, 70, 50
    labels[shadow, columns], labels[block, columns] = 2, 4
    return image, labels


def numbered(number, shape=(64, 96)):
    """A frame that shows its number, in bars that outlast compression, on a moving ground."""
    image = np.roll(_ground(shape), number, axis=1)
    image[:16] = np.repeat(255 * (number >> np.arange(12) & 1), shape[1] // 12)[:, None]
    return image


def number_of(image):
    bars = image[4:12, image.shape[1] // 24 :: image.shape[1] // 12].mean(axis=(0, 2))
    return int(((bars > 127) << np.arange(12)).sum())


def write_video(
    path, frames, codec="libx264", *, milliseconds=None, rotation=0, muxing=None, **options
):
    """At 25 frames a second, or at the given times."""
    with av.open(str(path), "w", options=muxing or {}) as container:
        stream = container.add_stream(codec, rate=25, options=options)
        tick = Fraction(1, 1000 if milliseconds else 25)
        stream.codec_context.time_base = tick
        stream.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        if rotation:
            stream.set_display_rotation(rotation)
        for number, pixels in enumerate(frames):
            if not number:
                stream.height, stream.width = pixels.shape[:2]
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), format="rgb24")
            frame.pts, frame.time_base = milliseconds[number] if milliseconds else number, tick
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path
