"""Labels for every frame of a clip, from its background and from the frames that have labels."""

from napari_handshadow.video.suggester import METHODS, ClipSuggester, suggest_video

__all__ = ["METHODS", "ClipSuggester", "suggest_video"]
