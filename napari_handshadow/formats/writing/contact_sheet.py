"""One picture that shows at a glance whether an export's labels lie on its photos."""

from collections.abc import Sequence

import cv2
import numpy as np
import PIL.Image

from ...labels import IGNORE, LIT
from ...project import LabelClass
from . import pictures
from .captions import write_caption
from .writer import Example

CONTACT_SHEET = "contact-sheet.jpg"
MOST_TILES = 48
_COLUMNS, _WIDTH, _HEIGHT, _CAPTION, _GAP = 8, 192, 144, 18, 4
TILE_SIZE = _WIDTH, _HEIGHT
_PAPER = 32, 32, 32


def tile(example: Example, classes: Sequence[LabelClass]) -> bytes:
    return overlaid(example.image, example.labels, classes).tobytes()


def overlaid(
    image: np.ndarray,
    labels: np.ndarray,
    classes: Sequence[LabelClass],
    frame: tuple[int, int] = TILE_SIZE,
) -> np.ndarray:
    """The 8-bit photo with its labels on it, centred in a frame of that width and height."""
    (height, width), (across, down) = labels.shape, frame
    scale = min(across / width, down / height)
    size = max(1, round(width * scale)), max(1, round(height * scale))
    small = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
    small = cv2.cvtColor(small, cv2.COLOR_GRAY2RGB) if small.ndim == 2 else small
    labels = np.asarray(cv2.resize(labels, size, interpolation=cv2.INTER_NEAREST_EXACT), np.uint8)
    colours = np.zeros((256, 3), np.uint8)
    colours[IGNORE] = 128
    for known in classes:
        colours[known.id] = tuple(bytes.fromhex(known.colour[1:7]))
    paint = cv2.LUT(cv2.cvtColor(labels, cv2.COLOR_GRAY2RGB), colours[None])
    edges = cv2.morphologyEx(labels, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    marked = cv2.copyTo(paint, edges, cv2.addWeighted(small, 0.65, paint, 0.35, 0))
    drawn = cv2.copyTo(small, (labels == LIT).view(np.uint8), marked)
    picture = np.full((down, across, 3), _PAPER, np.uint8)
    top, left = (down - size[1]) // 2, (across - size[0]) // 2
    picture[top : top + size[1], left : left + size[0]] = drawn
    return picture


def contact_sheet(tiles: Sequence[tuple[str, str, bytes]]) -> bytes:
    """From each tile's heading, name and pixels. A long name is shortened, a heading is not."""
    columns = min(_COLUMNS, len(tiles))
    down, across = _HEIGHT + _CAPTION + _GAP, _WIDTH + _GAP
    sheet = PIL.Image.new("RGB", (columns * across, -(-len(tiles) // columns) * down), _PAPER)
    for index, (heading, name, data) in enumerate(tiles):
        top, left = index // columns * down, index % columns * across
        sheet.paste(PIL.Image.frombytes("RGB", TILE_SIZE, data), (left, top))
        write_caption(sheet, (left + 2, top + _HEIGHT + 2), _WIDTH - 2, name, heading)
    return pictures.jpeg(np.asarray(sheet))
