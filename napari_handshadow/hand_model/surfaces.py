"""What lies under the hand, as the share of red, green and blue light that each pixel reflects."""

from collections.abc import Callable
from functools import cache, partial

import cv2
import numpy as np
import skimage.data

from .optics import GAMMA, Camera, linear

Random = np.random.Generator


def mottle(random: Random, camera: Camera, size: float, stretch: float = 1) -> np.ndarray:
    """Smooth noise of about unit spread, with spots ``size`` high and ``stretch`` times as wide."""
    rows, cols = camera.shape
    steps = np.maximum(np.array([size, size * stretch]) / camera.pixel, 1)
    own = random.spawn(1)[0]  # so that later draws do not depend on the picture's size
    coarse = own.standard_normal((int(rows / steps[0]) + 2, int(cols / steps[1]) + 2), "f4")
    return cv2.resize(coarse, (cols, rows), interpolation=cv2.INTER_CUBIC)


def _tinted(random: Random, colours: list[tuple[int, int, int]], shade: np.ndarray) -> np.ndarray:
    colour = linear(colours[random.integers(len(colours))]) * random.uniform(0.85, 1.05)
    return colour * np.exp(shade, dtype=np.float32)[..., None]


def paper(random: Random, camera: Camera) -> np.ndarray:
    noise = partial(mottle, random, camera)
    colours = [(236, 234, 228), (228, 230, 234), (232, 222, 200), (200, 218, 208), (190, 160, 120)]
    return _tinted(random, colours, 0.012 * noise(6) + 0.01 * noise(0.6) + 0.02 * noise(0.08))


def plaster(random: Random, camera: Camera) -> np.ndarray:
    noise = partial(mottle, random, camera)
    shade = sum(0.035 * noise(size) for size in (7, 2.5, 0.8, 0.25, 0.1))
    pores = np.maximum(noise(0.14) - 2, 0)
    colours = [(196, 194, 188), (168, 170, 172), (214, 202, 182), (150, 170, 184)]
    return _tinted(random, colours, shade - 0.7 * pores)


def wood(random: Random, camera: Camera) -> np.ndarray:
    noise = partial(mottle, random, camera)
    width = random.uniform(9, 16)
    plank, across = np.divmod(camera.ys[:, None] + random.uniform(0, width), width)
    rings = (random.uniform(0.8, 1.5) * across + 1.1 * noise(4, 7) + 0.07 * noise(0.4, 9)) % 1
    seam = np.exp(-((np.minimum(across, width - across) / 0.07) ** 2))
    shade = 0.07 * noise(0.08, 20) + 0.06 * noise(1.2, 20) - 0.5 * rings**3 * (1 - rings**12)
    shade += 0.09 * np.sin(plank * random.uniform(2, 4)) - 0.9 * seam
    colours = [(222, 190, 146), (196, 150, 102), (150, 104, 70), (180, 168, 150)]
    return _tinted(random, colours, shade) * np.exp(shade[..., None] * (-0.1, 0.05, 0.25))


def cloth(random: Random, camera: Camera) -> np.ndarray:
    noise = partial(mottle, random, camera)
    shade = 0.06 * noise(0.07, 9) + 0.06 * noise(0.6, 1 / 9) + 0.035 * noise(5, 2)
    if random.random() < 0.4:
        period = random.uniform(0.6, 2)
        rows, cols = (np.tanh(6 * np.sin(along / period)) for along in (camera.ys, camera.xs))
        shade += random.uniform(0.05, 0.14) * np.add.outer(rows, cols * random.integers(2))
    colours = [(104, 138, 178), (206, 198, 180), (110, 156, 128), (176, 92, 88), (170, 174, 182)]
    return _tinted(random, colours, shade)


@cache
def _photograph(name: str) -> np.ndarray:
    shade = GAMMA * np.log(getattr(skimage.data, name)().astype(np.float32) + 20)
    return (shade - shade.mean()) / shade.std()


def _photographed(
    name: str, colours: list[tuple[int, int, int]], random: Random, camera: Camera
) -> np.ndarray:
    texture = np.rot90(_photograph(name), int(random.integers(4)))
    rows, cols = (np.array(camera.shape) / max(camera.shape) * random.uniform(340, 510)).astype(int)
    top, left = random.integers(512 - rows), random.integers(512 - cols)
    crop = np.ascontiguousarray(texture[top : top + rows + 1, left : left + cols + 1])
    return _tinted(
        random, colours, random.uniform(0.2, 0.34) * cv2.resize(crop, camera.shape[::-1])
    )


def desk(random: Random, camera: Camera) -> np.ndarray:
    """Wood with a page of print, and cards and discs of many colours."""
    table, page = wood(random, camera), paper(random, camera)
    lines = (camera.ys[:, None] % 0.9 < 0.28) & (mottle(random, camera, 0.9) > -0.9)
    page[lines & (mottle(random, camera, 0.25, 0.3) > 0.3)] *= 0.35
    table = _lay(random, camera, table, page, random.uniform(9, 13), round_share=0)
    for _ in range(random.integers(2, 6)):
        colour = linear(random.uniform(130, 200) + random.uniform(-55, 55, 3))
        card = colour * np.exp(0.03 * mottle(random, camera, 3))[..., None]
        table = _lay(random, camera, table, card, random.uniform(1.5, 4.5))
    return table


def with_dark_objects(random: Random, camera: Camera, under: np.ndarray, count: int) -> np.ndarray:
    """Flat things of other materials, as dark as a shadow would be."""
    brightness = under.mean()
    for _ in range(count):
        material = (paper, plaster, wood, cloth)[random.integers(4)](random, camera)
        material = material * np.exp(random.normal(0, 0.2, 3))
        material *= brightness * random.uniform(0.04, 0.3) / material.mean()
        under = _lay(random, camera, under, material, random.uniform(2.5, 7))
    return under


def _lay(
    random: Random,
    camera: Camera,
    under: np.ndarray,
    material: np.ndarray,
    size: float,
    round_share: float = 0.35,
) -> np.ndarray:
    """Put an oval or a rectangle of ``material`` somewhere on ``under``."""
    x, y = (along - random.uniform(-0.85, 0.85) * along[0] for along in (camera.xs, camera.ys))
    turned = np.add.outer(1j * y, x) * np.exp(1j * random.uniform(0, np.pi))
    along, across = np.abs(turned.real), np.abs(turned.imag)
    width = size * random.uniform(0.55, 1)
    if random.random() < round_share:
        outside = np.hypot(along * width / size, across) - width
    else:
        outside = np.maximum(along - size, across - width)
    cover = np.clip(0.5 - outside / camera.pixel, 0, 1).astype(np.float32)[..., None]
    return under + cover * (material - under)


SURFACES: dict[str, Callable[[Random, Camera], np.ndarray]] = {
    "paper": paper,
    "plaster": plaster,
    "wood": wood,
    "cloth": cloth,
    "desk": desk,
    "brick": partial(_photographed, "brick", [(176, 116, 94), (190, 182, 170)]),
    "gravel": partial(_photographed, "gravel", [(170, 166, 158), (186, 170, 144)]),
    "grass": partial(_photographed, "grass", [(116, 146, 84), (168, 160, 108)]),
}
