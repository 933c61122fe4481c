"""Finding and decoding photos. Nothing here writes to a source file."""

from .folders import IMAGE_SUFFIXES, Found, find_images, is_hidden, natural_order
from .images import Header, Photo, UnreadableImage, check_image, read_header, read_photo, upright

__all__ = [
    "IMAGE_SUFFIXES",
    "Found",
    "Header",
    "Photo",
    "UnreadableImage",
    "check_image",
    "find_images",
    "is_hidden",
    "natural_order",
    "read_header",
    "read_photo",
    "upright",
]
