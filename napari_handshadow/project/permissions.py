"""Which paths outside its own folder a project may read: those that this user has named for it.

The record is in their data folder. A project file cannot vouch for itself, or a stranger's could
have the user's own photos listed and exported.
"""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from .location import data_folder


def may_read(project: Path, path: Path) -> bool:
    """It does not touch ``path``, which may be another computer's share."""
    return path.is_relative_to(project.parent) or os.path.exists(_record(project, path))  # noqa: PTH110


def permit(project: Path, path: Path) -> None:
    if not may_read(project, path):
        with suppress(OSError):  # then the user is asked to name it again
            _record(project, path).parent.mkdir(parents=True, exist_ok=True)
            _record(project, path).touch()


def _record(project: Path, path: Path) -> Path:
    pair = os.fsencode(f"{project}\0{path}")
    return data_folder() / "permitted" / hashlib.sha256(pair).hexdigest()
