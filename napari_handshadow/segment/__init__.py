"""Strokes and a suggestion in, labels out."""

from napari_handshadow.segment.segmenter import Segmenter, suggest
from napari_handshadow.segment.suggestion import Suggestion

__all__ = ["Segmenter", "Suggestion", "suggest"]
