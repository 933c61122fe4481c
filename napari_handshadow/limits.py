"""How large an input may be. Each is checked before the work that it bounds."""

#: A photo or a mask, and the longer of its sides.
MAX_PIXELS, MAX_SIDE = 250_000_000, 1_000_000
#: Its pixels times its bands, and its file.
MAX_VALUES, MAX_PICTURE_BYTES = 1_000_000_000, 4_000_000_000
#: Over two hours at 30 frames a second, and twice an 8K frame.
MAX_FRAMES, MAX_FRAME_PIXELS = 250_000, 70_000_000

MAX_NAME_LENGTH = 200
#: The classes that a dataset may list, whether it uses them or not.
MAX_DECLARED_CLASSES = 10_000
#: JSON and XML; text files and tables; YAML.
MAX_DATASET_BYTES, MAX_TEXT_BYTES, MAX_YAML_BYTES = 1_000_000_000, 200_000_000, 1_000_000
#: Of YAML. JSON goes as deep as Python's parser, which is several times that.
MAX_NESTING = 100
MAX_ZIP_BYTES = 100_000_000_000
#: For one image: its shapes, their points or runs, the length of their outlines, and the area of
#: their bounding boxes.
MAX_SHAPES, MAX_POINTS = 250_000, 20_000_000
MAX_OUTLINE_PIXELS, MAX_BOX_PIXELS = 50_000_000, 10_000_000_000
#: Pillow goes over every edge for every row.
MAX_LABELME_POINTS = 50_000


def size_fault(height: int, width: int) -> str | None:
    """Why an image of this size is refused, if it is."""
    if height * width > MAX_PIXELS:
        return f"The image has more than {MAX_PIXELS // 10**6} megapixels."
    if max(height, width) > MAX_SIDE:
        return f"A side of the image is longer than {MAX_SIDE:,} pixels."
    return None
