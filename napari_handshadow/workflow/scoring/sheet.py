"""A picture of the worst cases."""

import io
from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image

from ...formats.writing.captions import write_caption
from ...labels import IGNORE
from ..editing.display import Look, for_screen

_SIDE, _COLUMNS, _LINE, _GAP = 260, 3, 18, 8
# Apart under the common kinds of colour blindness.
_COLOURS = {"right": (255, 255, 255), "false": (255, 120, 0), "missed": (0, 140, 255)}
_KEY = "The photo, then its errors. White: right. Orange: wrongly found. Blue: missed."


def error_picture(
    image: np.ndarray, found: np.ndarray, truth: np.ndarray, ids: tuple[int, ...]
) -> np.ndarray:
    """Small and RGB: the photo, and beside it where ``found`` is right and wrong about ``ids``."""
    scale = _SIDE / max(truth.shape)
    size = [max(1, round(side * scale)) for side in truth.shape[::-1]]
    photo = cv2.resize(for_screen(image, Look()), size, interpolation=cv2.INTER_AREA)
    found, truth = (cv2.resize(a, size, interpolation=cv2.INTER_NEAREST) for a in (found, truth))
    said, meant = np.isin(found, ids) & (truth != IGNORE), np.isin(truth, ids)
    errors = photo // 2
    areas = {"right": said & meant, "false": said & ~meant, "missed": meant & ~said}
    for kind, area in areas.items():
        errors[area] = 0.7 * np.array(_COLOURS[kind]) + 0.3 * photo[area]
    return np.hstack([photo, errors])


def sheet(tiles: Sequence[tuple[str, str, np.ndarray]]) -> bytes:
    """A PNG of `error_picture` results, each under its score and its name."""
    across = 2 * _SIDE + _GAP
    down = max(len(picture) for *_, picture in tiles) + _LINE + _GAP
    rows = -(-len(tiles) // _COLUMNS)
    page = Image.new("RGB", (_GAP + _COLUMNS * across, 2 * _LINE + rows * down), "#202020")
    write_caption(page, (_GAP, _GAP), page.width, _KEY)
    for place, (score, name, picture) in enumerate(tiles):
        row, column = divmod(place, _COLUMNS)
        left, top = _GAP + column * across, 2 * _LINE + row * down
        write_caption(page, (left, top), 2 * _SIDE, name, f"{score}  ")
        page.paste(Image.fromarray(picture), (left, top + _LINE))
    file = io.BytesIO()
    page.save(file, "PNG")
    return file.getvalue()
