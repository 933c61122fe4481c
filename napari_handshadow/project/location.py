"""Where a folder's project file is, or will be."""

import hashlib
import os
import tempfile
from pathlib import Path

import platformdirs

PROJECT_SUFFIX = ".handshadow"
PROJECT_NAME = "labels" + PROJECT_SUFFIX


def data_folder() -> Path:
    """For practice on the samples, and the projects of read-only datasets."""
    chosen = os.environ.get("HANDSHADOW_DATA")
    return Path(chosen or platformdirs.user_data_dir("napari-handshadow", appauthor=False))


def at_home(path: Path) -> Path:
    """With ``~`` filled in. Unlike `Path.expanduser`, it takes a name such as ``~draft``."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def full_path(path: Path) -> Path:
    """With ``~`` and links filled in. Unlike `Path.resolve`, it does not raise on a loop."""
    return Path(os.path.realpath(at_home(path)))


def find_project(folder: Path) -> Path | None:
    """The project of ``folder``, or of the nearest folder above it that has one."""
    for candidate in (folder, *folder.parents):
        if paths := projects_of(candidate):
            return max(paths, key=lambda path: path.stat().st_mtime)
    return None


def projects_of(folder: Path) -> list[Path]:
    """Two, if work went on elsewhere while the folder was read-only."""
    return list(filter(os.path.isfile, (folder / PROJECT_NAME, _stand_in(folder))))


def place_project(folder: Path, wanted: Path | None = None) -> Path:
    """Where to write the project of ``folder``: in the user's data folder if not at ``wanted``."""
    wanted = wanted or folder / PROJECT_NAME
    if _is_writable(wanted):
        return wanted
    path = _stand_in(folder if wanted.name == PROJECT_NAME else wanted)
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def _stand_in(original: Path) -> Path:
    tag = hashlib.sha256(os.fsencode(original)).hexdigest()[:12]
    return data_folder() / "projects" / f"{original.name[:40]}-{tag}{PROJECT_SUFFIX}"


def _is_writable(path: Path) -> bool:
    # Permission bits do not tell on network drives, and SQLite needs the folder for its journal.
    try:
        with tempfile.TemporaryFile(dir=path.parent):
            return not path.exists() or os.access(path, os.W_OK)
    except OSError:
        return False
