"""The folder that an export goes to: replaced whole, and only if an export wrote all of it."""

import json
import os
import shutil
import sqlite3
import time
import zlib
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import CancelledError
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from .writing import json_with_lists

MANIFEST_NAME = "handshadow-export.json"
_STAGING_SUFFIX = ".handshadow-partial"
_LEFT_BY_FILE_BROWSERS = (".DS_Store", "Thumbs.db", "desktop.ini")
_CLOCK_SLACK_SECONDS = 3


class ExportError(Exception):
    """The message is in words for the user."""


def accepts_export(folder: Path) -> bool:
    """Whether the folder is meant for one: new, empty, or holding an earlier one."""
    if folder.is_file():
        return False
    return (folder / MANIFEST_NAME).is_file() or next(_files_under(folder), None) is None


class Destination:
    """Collects files out of sight. They appear at `finish`, and otherwise not at all.

    What is put in ``kept`` outlasts an interruption, though not a cancel or a refusal.
    """

    def __init__(self, folder: Path) -> None:
        if folder.is_file() or folder.suffix.lower() == ".zip":
            raise ExportError(f"An export is a folder, not a file like {folder}. Choose a new one.")
        self._folder = folder
        self._checked_at = 0.0
        self._refuse_others_files()
        self._staging = _staging_for(folder)
        self._lock = sqlite3.connect(self._staging / "lock", timeout=0, isolation_level=None)
        try:
            self._lock.execute("BEGIN EXCLUSIVE")  # a lock that ends with its process, everywhere
        except sqlite3.Error as error:
            self._lock.close()
            raise ExportError(f"Another export is being written to {folder}.") from error
        self.kept, self._new, self._old = (self._staging / n for n in ("kept", "new", "old"))
        for leftover in (self._new, self._old):
            shutil.rmtree(leftover, ignore_errors=True)
            leftover.mkdir()
        self.kept.mkdir(exist_ok=True)
        self._checksums: dict[str, int] = {}
        self._made_folders: set[str] = set()

    def write(self, name: str, data: bytes | Iterable[bytes]) -> None:
        checksum = 0
        with self._place(name).open("xb") as file:
            for piece in [data] if isinstance(data, bytes) else data:
                file.write(piece)
                checksum = zlib.crc32(piece, checksum)
        self._checksums[name] = checksum

    def move_in(self, name: str, path: Path) -> None:
        """Take a file from ``kept``. An image in the manifest must list it under ``files``."""
        path.rename(self._place(name))

    def finish(self, manifest: Mapping[str, Any]) -> None:
        """The manifest's ``images`` may be an iterator."""
        head = {key: value for key, value in manifest.items() if key != "images"}
        head["files"] = dict(sorted(self._checksums.items()))
        self.write(MANIFEST_NAME, json_with_lists(head, images=manifest.get("images", ())))
        self._refuse_others_files()
        if self._folder.exists():
            self._exchange()
        else:
            self._new.rename(self._folder)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        is_over = kind is None or issubclass(kind, CancelledError | ExportError)
        is_over = is_over or not any(self.kept.iterdir())
        for folder in (self._new, self._old, *[self.kept] * is_over):
            shutil.rmtree(folder, ignore_errors=True)
        self._lock.close()
        if is_over:
            shutil.rmtree(self._staging, ignore_errors=True)

    def _place(self, name: str) -> Path:
        if (folder := name.rpartition("/")[0]) not in self._made_folders:
            (self._new / folder).mkdir(parents=True, exist_ok=True)
            self._made_folders.add(folder)
        return self._new / name

    def _exchange(self) -> None:
        """The folder itself stays: it may be a mount point, or some shell's working folder."""

        def manifest_last(folder: Path) -> list[Path]:
            paths = (path for path in folder.iterdir() if path != self._staging)
            return sorted(paths, key=lambda path: path.name == MANIFEST_NAME)

        # The manifest leaves last and arrives first, so it lists the files at every moment.
        moves = [(path, self._old / path.name) for path in manifest_last(self._folder)]
        moves += [(path, self._folder / path.name) for path in manifest_last(self._new)[::-1]]
        begun = []
        try:
            for source, target in moves:
                begun.append((source, target))
                source.rename(target)
        except BaseException:
            for source, target in reversed(begun):
                if not source.exists():
                    target.rename(source)
            raise

    def _refuse_others_files(self) -> None:
        since, self._checked_at = self._checked_at, time.time() - _CLOCK_SLACK_SECONDS
        ours = _listed_files(self._folder)
        for name in _files_under(self._folder):
            path = self._folder / name
            if name == MANIFEST_NAME and ours is not None:
                continue
            if ours is None or name not in ours or path.is_symlink():
                raise ExportError(
                    f"{self._folder} holds files that no export wrote, such as {name}. "
                    "Choose a new or empty folder."
                )
            if path.stat().st_mtime >= since and zlib.crc32(path.read_bytes()) != ours[name]:
                raise ExportError(
                    f"{path} was changed after it was exported, so it will not be replaced. "
                    "Choose a new or empty folder."
                )


def _staging_for(folder: Path) -> Path:
    """Beside the folder or, where files could not be moved in from there, inside it."""
    staging = folder.parent / f".{folder.name[:50]}{_STAGING_SUFFIX}"
    if folder.exists() and (os.path.ismount(folder) or not os.access(folder.parent, os.W_OK)):
        staging = folder / _STAGING_SUFFIX
    staging.mkdir(parents=True, exist_ok=True)
    return staging


def _listed_files(folder: Path) -> dict[str, int] | None:
    files: dict[str, int] = {}

    def collect(found: dict[str, Any]) -> dict[str, Any] | None:
        if "files" not in found:
            return found
        files.update(found["files"])
        return None  # the rest of a long manifest is not kept in memory

    with suppress(OSError, ValueError, TypeError):
        if json.loads((folder / MANIFEST_NAME).read_bytes(), object_hook=collect) is None:
            return files
    return None


def _files_under(folder: Path, prefix: str = "") -> Iterator[str]:
    with suppress(FileNotFoundError), os.scandir(folder / prefix) as entries:
        for entry in entries:
            if entry.name == _STAGING_SUFFIX or entry.name in _LEFT_BY_FILE_BROWSERS:
                continue
            if entry.is_dir(follow_symlinks=False):
                yield from _files_under(folder, f"{prefix}{entry.name}/")
            else:
                yield prefix + entry.name
