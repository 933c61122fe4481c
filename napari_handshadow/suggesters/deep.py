"""DINOv2-small's patch features, for those who install the ``deep`` extra and turn it on."""

import hashlib
import threading
from functools import cache
from typing import Any

import numpy as np

from napari_handshadow.regions.photo import Photo, resized, scaled_shape

DEFAULT_SOURCE = "facebook/dinov2-small"
_PATCH, _PATCHES = 14, 24 * 24
_MEAN, _SPREAD = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)
#: Enough for every example that a model learns from, and the images around the open one.
_REMEMBERED = 96

_remembered: dict[tuple[str, bytes], np.ndarray] = {}
_one_at_a_time = threading.Lock()


@cache
def _encoder(source: str) -> Any:
    try:
        import torch
        from transformers import Dinov2Model
    except ImportError as error:
        raise ValueError(
            'deep features need the "deep" extra: pip install ".[deep]" in the source folder'
        ) from error
    try:
        encoder = Dinov2Model.from_pretrained(source, use_safetensors=True)
    except OSError as error:
        raise ValueError(f"could not load DINOv2 from {source}: {error}") from error
    gpu = torch.accelerator.current_accelerator(check_available=True)
    return encoder.requires_grad_(False).eval().to(gpu or "cpu")


def _encode(view: np.ndarray, source: str) -> np.ndarray:
    encoder = _encoder(source)
    import torch

    pixels = torch.from_numpy((view - _MEAN) / _SPREAD).permute(2, 0, 1)[None]
    patches = encoder(pixels.to(encoder.device)).last_hidden_state[0, 1:].cpu().numpy()
    return patches.reshape(len(view) // _PATCH, view.shape[1] // _PATCH, -1).astype(np.float16)


def deep_features(photo: Photo, source: str) -> np.ndarray:
    """(h, w, 384). ``source`` is a name on Hugging Face or a folder that holds the model."""
    rows, cols = scaled_shape(photo.shape, _PATCHES)
    view = resized(photo.rgb, (rows * _PATCH, cols * _PATCH))
    key = source, hashlib.blake2b(view.tobytes()).digest()
    with _one_at_a_time:
        known = _remembered.pop(key, None)
        _remembered[key] = features = _encode(view, source) if known is None else known
        if len(_remembered) > _REMEMBERED:
            del _remembered[next(iter(_remembered))]
    return features.astype(np.float32)
