"""The folder that an export goes to: replaced whole, and only if an export wrote all of it."""

import json
import shutil
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Self

MANIFEST_NAME = "handshadow-export.json"
_STAGING_PREFIX = ".handshadow-partial-"
_LEFT_BY_FILE_BROWSERS = (".DS_Store", "Thumbs.db", "desktop.ini")


class ExportError(Exception):
    """The message is in words for the user."""


def accepts_export(folder: Path) -> bool:
    return not folder.is_file() and _foreign_file(folder) is None


class Destination:
    """Collects files out of sight. They appear at `finish`, and otherwise not at all."""

    def __init__(self, folder: Path) -> None:
        if folder.is_file():
            raise ExportError(f"{folder} is a file. Choose a new or empty folder.")
        self._folder = folder
        self._refuse_foreign_files()
        self._is_new = not folder.exists()
        folder.mkdir(parents=True, exist_ok=True)
        # Inside the folder, which may be a mount point whose parent is closed to us.
        self._staging = Path(tempfile.mkdtemp(prefix=_STAGING_PREFIX, dir=folder))
        self._new = self._staging / "new"
        self._files: list[str] = []

    def write(self, name: str, data: bytes) -> None:
        path = self._new / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        self._files.append(name)

    def finish(self, manifest: Mapping[str, object]) -> None:
        text = json.dumps({**manifest, "files": sorted(self._files)}, indent=1)
        self.write(MANIFEST_NAME, text.encode())
        self._refuse_foreign_files()
        # The manifest leaves last and arrives first, so it lists the files at every moment.
        old = [path for path in self._folder.iterdir() if path != self._staging]
        for path in sorted(old, key=lambda path: path.name == MANIFEST_NAME):
            path.rename(self._staging / f"old-{path.name}")
        for path in sorted(self._new.iterdir(), key=lambda path: path.name != MANIFEST_NAME):
            path.rename(self._folder / path.name)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        shutil.rmtree(self._staging, ignore_errors=True)
        if self._is_new:
            with suppress(OSError):  # it is empty only if the export did not finish
                self._folder.rmdir()

    def _refuse_foreign_files(self) -> None:
        if name := _foreign_file(self._folder):
            raise ExportError(
                f"{self._folder} holds files that no export wrote, such as {name}. "
                "Choose a new or empty folder."
            )


def _foreign_file(folder: Path) -> str | None:
    try:
        ours = {MANIFEST_NAME, *json.loads((folder / MANIFEST_NAME).read_bytes())["files"]}
    except (OSError, ValueError, KeyError, TypeError):
        ours = set()
    for path in folder.rglob("*"):
        name = path.relative_to(folder).as_posix()
        if name in ours or name.startswith(_STAGING_PREFIX) or path.name in _LEFT_BY_FILE_BROWSERS:
            continue
        if path.is_symlink() or not path.is_dir():
            return name
    return None
