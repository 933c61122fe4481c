"""Why a file cannot be read, in words for the user."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import PIL.Image

from ..limits import MAX_PIXELS, MAX_VALUES, size_fault

_LONGEST = 600


class UnreadableImage(Exception):
    """The message is the reason, in words for the user."""

    def __init__(self, reason: object) -> None:
        # It may quote the file, which may hold anything.
        text = as_text(str(reason))
        super().__init__(text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…")


def as_text(text: str) -> str:
    """JSON can spell half of a letter, which can be neither stored nor printed."""
    return text.encode(errors="replace").decode()


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except UnreadableImage:
        raise
    except FileNotFoundError as error:
        raise UnreadableImage("The file is missing.") from error
    except PIL.UnidentifiedImageError as error:
        raise UnreadableImage("The file is not a JPEG, PNG, TIFF, BMP or WebP image.") from error
    except PIL.Image.DecompressionBombError as error:
        raise UnreadableImage(size_fault(MAX_PIXELS, 2)) from error
    except MemoryError as error:
        raise UnreadableImage("There is not enough memory to read the file.") from error
    except Exception as error:  # decoders raise errors of every kind on damaged files
        if isinstance(error, OSError) and error.strerror:
            raise UnreadableImage(f"The file cannot be read: {error.strerror}.") from error
        raise UnreadableImage(f"The file is damaged: {error}") from error


def check_size(height: int, width: int) -> None:
    if fault := size_fault(height, width):
        raise UnreadableImage(fault)


def check_values(count: int) -> None:
    if count > MAX_VALUES:
        raise UnreadableImage(f"Its bands or tiles hold more than {MAX_VALUES:,} values.")


def check_bytes(size: int, most: int) -> None:
    if size > most:
        raise UnreadableImage(f"The file is larger than {most // 10**6:,} MB.")


def check_file(path: Path, most: int) -> None:
    """A pipe or a device, which could be read for ever, has no size either."""
    if not (size := path.stat().st_size):
        raise UnreadableImage("The file is empty.")
    check_bytes(size, most)
