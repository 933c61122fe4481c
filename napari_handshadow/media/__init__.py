"""Finding and decoding photos. Nothing here writes to a source file."""

from .folders import IMAGE_SUFFIXES, Found, find_images, is_hidden, natural_order
from .images import Photo, UnreadableImage, check_image, read_photo

__all__ = [
    "IMAGE_SUFFIXES",
    "Found",
    "Photo",
    "UnreadableImage",
    "check_image",
    "find_images",
    "is_hidden",
    "natural_order",
    "read_photo",
]
