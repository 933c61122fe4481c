"""Finding and decoding photos and videos. Nothing here writes to a source file."""

from .clips import FrameFolder, Frames, Video, digest_of, open_video, read_header, read_photo
from .errors import UnreadableImage
from .folders import (
    IMAGE_SUFFIXES,
    VIDEO_SUFFIXES,
    Found,
    composed,
    find_images,
    find_one,
    is_hidden,
    is_text,
    is_video,
    natural_order,
)
from .images import Header, Photo, check_image, upright

__all__ = [
    "IMAGE_SUFFIXES",
    "VIDEO_SUFFIXES",
    "Found",
    "FrameFolder",
    "Frames",
    "Header",
    "Photo",
    "UnreadableImage",
    "Video",
    "check_image",
    "composed",
    "digest_of",
    "find_images",
    "find_one",
    "is_hidden",
    "is_text",
    "is_video",
    "natural_order",
    "open_video",
    "read_header",
    "read_photo",
    "upright",
]
