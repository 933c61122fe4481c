"""Keeps the prototypes in the user's cache folder, so that they are built once."""

import hashlib
import os
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

import numpy as np
import platformdirs

from .prototypes import Progress, Prototypes, build

_PACKAGE = Path(__file__).resolve().parents[1]
_SOURCES = (
    *("hand_model/poses", "hand_model/shape", "hand_model/skeleton"),
    *("pose/prior", "pose/prototypes", "pose/rig"),
)

_lock = threading.Lock()
_in_memory: list[Prototypes] = []


def load_prototypes(progress: Progress | None = None) -> Prototypes:
    """The prototypes, from memory, from the cache, or built now.

    Only while building, ``progress`` is called with the number done and the total. Any thread may
    call this; a second one waits for the first.
    """
    with _lock:
        if not _in_memory:
            _in_memory.append(read_or_build(cache_file(), progress))
        return _in_memory[0]


def cache_file() -> Path:
    """Named for the code that makes its content."""
    code = b"".join((_PACKAGE / f"{name}.py").read_bytes() for name in _SOURCES)
    chosen = os.environ.get("HANDSHADOW_CACHE")
    folder = Path(chosen or platformdirs.user_cache_dir("napari-handshadow", appauthor=False))
    return folder / f"prototypes-{hashlib.sha256(code).hexdigest()[:16]}.npz"


def read_or_build(path: Path, progress: Progress | None = None) -> Prototypes:
    # Damage shows as one of many errors, from the archive's checksums to numpy's header parser.
    with suppress(Exception), path.open("rb") as file, np.load(file) as stored:
        return Prototypes(**stored)
    prototypes = build(progress)
    with suppress(OSError):
        _write(path, prototypes)
    return prototypes


def _write(path: Path, prototypes: Prototypes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        np.savez(draft, **prototypes._asdict())
        draft.replace(path)
    for outdated in set(path.parent.glob("prototypes-*.npz")) - {path}:
        outdated.unlink()
