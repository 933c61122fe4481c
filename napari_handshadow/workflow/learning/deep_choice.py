"""Whether this user has turned deep features on for a project.

The choice is kept in their data folder. In the project file, a stranger's could start a download
or have a model loaded just by being opened.
"""

import hashlib
import os
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from ...project import ProjectError, data_folder
from ...project.location import full_path


def deep_choice(project_file: Path) -> str | None:
    """The model's name on Hugging Face, or its folder; None while deep features are off."""
    record = _record(project_file)
    return os.fsdecode(record.read_bytes()) if record.exists() else None


def choose_deep(project_file: Path, source: str | None) -> None:
    record = _record(project_file)
    if source is None:
        record.unlink(missing_ok=True)
    else:
        record.parent.mkdir(parents=True, exist_ok=True)
        record.write_bytes(os.fsencode(source))


def checked_source(folder: Path | None) -> str:
    """What to load: the model in ``folder`` or, without one, Hugging Face's. Nothing is loaded."""
    if not all(map(find_spec, ("torch", "transformers"))):
        raise ProjectError(
            'Deep features need the "deep" extra. In the folder that you installed'
            ' napari-handshadow from, run: pip install ".[deep]"'
        )
    if folder is None:
        from ...suggesters.deep import DEFAULT_SOURCE

        return DEFAULT_SOURCE
    folder = full_path(folder)
    if not all((folder / name).is_file() for name in ("config.json", "model.safetensors")):
        raise ProjectError(f"{folder} lacks DINOv2's config.json and model.safetensors.")
    return str(folder)


@cache
def load_deep(source: str) -> None:
    """Download the model if need be, and try it."""
    from ...regions.photo import Photo
    from ...suggesters.deep import deep_features

    try:
        deep_features(Photo(np.zeros((32, 32), np.uint8)), source)
    except Exception as error:  # a damaged or foreign model fails in many ways
        raise ProjectError(
            f"Deep features are not available: {str(error).splitlines()[0]}"
        ) from error


def _record(project_file: Path) -> Path:
    return data_folder() / "deep" / hashlib.sha256(os.fsencode(project_file)).hexdigest()[:16]
