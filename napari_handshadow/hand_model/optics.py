"""The camera, the light, and what each of them sees of a solid."""

from dataclasses import dataclass

import cv2
import numpy as np

from .field import blocked_share, seen_along, trace_down

GAMMA = 2.2
_LIGHT_SAMPLES = 32


def linear(colour: np.ndarray | tuple[float, ...]) -> np.ndarray:
    """From 0 to 255 as displayed, to the share of light reflected."""
    return (np.asarray(colour, np.float32) / 255) ** GAMMA


@dataclass(frozen=True)
class Camera:
    """Orthographic, looking straight down at the origin. ``pixel`` is in centimetres."""

    shape: tuple[int, int]
    pixel: float
    blur: float = 0.6  # the lens's, in pixels
    noise: float = 1.5  # the sensor's, in levels of 255

    @property
    def xs(self) -> np.ndarray:
        return (np.arange(self.shape[1]) - (self.shape[1] - 1) / 2) * self.pixel

    @property
    def ys(self) -> np.ndarray:
        return ((self.shape[0] - 1) / 2 - np.arange(self.shape[0])) * self.pixel

    def project(self, points: np.ndarray) -> np.ndarray:
        """Rows and columns of (n, 3) points."""
        return np.c_[self.ys[0] - points[:, 1], points[:, 0] - self.xs[0]] / self.pixel

    def look(self, parts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each pixel's coverage by a solid, and the height and normal of what it shows."""
        return trace_down(parts, seen_along(parts, np.eye(3)[:2]), self.xs, self.ys, self.pixel)


@dataclass(frozen=True)
class Light:
    """A distant disc and an even ambient light, which together are white. Angles are degrees."""

    azimuth: float = 135  # anticlockwise from the picture's right
    elevation: float = 55
    radius: float = 3
    ambient: float = 0.25  # the share of the light that is left in the umbra
    blueness: float = 0.15  # of the ambient light
    falloff: float = 0.3  # log brightness lost across the picture, away from the light

    @property
    def direction(self) -> np.ndarray:
        """The unit vector towards the light."""
        azimuth, elevation = np.radians([self.azimuth, self.elevation])
        return np.r_[np.cos(elevation) * np.r_[np.cos(azimuth), np.sin(azimuth)], np.sin(elevation)]

    @property
    def ambient_colour(self) -> np.ndarray:
        return self.ambient * np.array([1 - self.blueness, 1, 1 + self.blueness], np.float32)

    @property
    def key_colour(self) -> np.ndarray:
        return 1 - self.ambient_colour

    def gradient(self, camera: Camera) -> np.ndarray:
        towards = self.direction[:2] / np.hypot(*self.direction[:2])
        along = np.add.outer(camera.ys * towards[1], camera.xs * towards[0])
        return np.exp(self.falloff * (along / np.ptp(along) - 0.15)).astype(np.float32)

    def blocked(self, parts: np.ndarray, camera: Camera) -> np.ndarray:
        """The share of the disc that a solid hides from each pixel of the surface."""
        spread, order = np.tan(np.radians(self.radius)), np.arange(_LIGHT_SAMPLES)
        spiral = spread * np.sqrt(order / order[-1]) * np.exp(1j * np.pi * (3 - 5**0.5) * order)
        across = _axes(self.direction[None])[0]
        axes = _axes(self.direction + np.c_[spiral.real, spiral.imag] @ across)
        flats = np.array([seen_along(parts, pair) for pair in axes])
        sway = 1.1 * spread * parts[:, [2, 5]].max(axis=1) / self.direction[2]
        step = 0.2 * float(np.median(sway))  # between the samples' shadows, to be smoothed away
        share = blocked_share(flats, axes, sway, camera.xs, camera.ys, max(camera.pixel, step))
        return cv2.GaussianBlur(share, (0, 0), max(0.6 * step / camera.pixel, 0.01)).astype("f4")


def _axes(directions: np.ndarray) -> np.ndarray:
    """(n, 2, 3): two unit vectors square to each other and to each direction."""
    first = np.cross((0, 1, 0), directions)
    pairs = np.stack([first, np.cross(directions, first)], axis=1)
    return pairs / np.linalg.norm(pairs, axis=2, keepdims=True)
