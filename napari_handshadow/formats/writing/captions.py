"""Writing an image's name on a sheet, in any script."""

import unicodedata
from contextlib import suppress
from functools import cache

from PIL import Image, ImageDraw, ImageFont

from ...media import composed

Font = ImageFont.FreeTypeFont | ImageFont.ImageFont

_SIZE = 12
#: Pillow's own font has little more than ASCII. These come with Windows, macOS or Linux.
_SYSTEM_FONTS = (
    *("malgun.ttf", "msyh.ttc", "arial.ttf"),
    *("Arial Unicode.ttf", "AppleSDGothicNeo.ttc"),
    *("NotoSansCJK-Regular.ttc", "NanumGothic.ttf", "DejaVuSans.ttf"),
)


def write_caption(
    page: Image.Image, place: tuple[int, int], width: int, name: str, before: str = ""
) -> None:
    """A name that is too long loses its start, since its end tells it from others."""
    name = before + composed(name)[-width // 2 :]
    fonts = [_own_font()] if name.isascii() else [_own_font(), *_system_fonts()]
    font = max(fonts, key=lambda font: sum(_has(font, letter) for letter in name))
    letters = [letter if _has(font, letter) else _spelled(letter) for letter in name]
    kept, text = len(before), "".join(letters)
    while len(letters) > kept and font.getlength(text) > width:
        del letters[kept]
        text = "".join([*letters[:kept], "...", *letters[kept:]])
    ImageDraw.Draw(page).text(place, text, fill="#e6e6e6", font=font)


@cache
def _own_font() -> Font:
    return ImageFont.load_default(_SIZE)


@cache
def _system_fonts() -> list[Font]:
    fonts: list[Font] = []
    for file in _SYSTEM_FONTS:
        with suppress(OSError):
            fonts.append(ImageFont.truetype(file, _SIZE))
    return fonts


def _has(font: Font, letter: str) -> bool:
    if letter.isascii() or not letter.isprintable():
        return letter.isprintable()
    return bytes(font.getmask(letter)) != bytes(font.getmask("\uffff"))


def _spelled(letter: str) -> str:
    """Unicode names each Korean syllable by its sound."""
    kind, _, sound = unicodedata.name(letter, "").rpartition(" ")
    return sound.lower() if kind == "HANGUL SYLLABLE" else ascii(letter)[1:-1]
