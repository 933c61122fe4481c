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

from .writer import json_with_lists

MANIFEST_NAME = "handshadow-export.json"
_STAGING_SUFFIX = ".handshadow-partial"
_LEFT_BY_FILE_BROWSERS = (".DS_Store", "Thumbs.db", "desktop.ini")
_CLOCK_SLACK_SECONDS = 3
_LONGEST_NAME = 50


class ExportError(Exception):
    """The message is in words for the user."""


def accepts_export(folder: Path) -> bool:
    """Whether the folder is meant for one: new, empty, or holding an earlier one."""
    if folder.is_file():
        return False
    if (folder / MANIFEST_NAME).is_file() or _is_half_replaced(folder):
        return True
    try:
        return next(_files_under(folder), None) is None
    except OSError:  # exporting will name the cause
        return False


class Destination:
    """Collects files out of sight. They appear at `finish`, and otherwise not at all.

    What is put in ``kept`` outlasts an interruption, though not a cancel or a refusal.
    The system's errors, such as a full disk, come out as `ExportError`.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._checked_at = 0.0
        self._checksums: dict[str, int] = {}
        self._made_folders: set[str] = set()
        try:
            self._claim(folder)
        except OSError as error:
            raise self._unwritable(error) from error

    def _claim(self, folder: Path) -> None:
        if folder.is_file() or folder.suffix.lower() == ".zip":
            raise ExportError(f"An export is a folder, not a file like {folder}. Choose a new one.")
        if not (is_half_replaced := _is_half_replaced(folder)):
            self._refuse_others_files()
        self._staging = _staging_for(folder)
        self._staging.mkdir(parents=True, exist_ok=True)
        self.kept, self._new, self._old, self._gone = (
            self._staging / name for name in ("kept", "new", "old", "gone")
        )
        self._lock = _locked(self._staging / "lock", folder)
        try:
            self._settle()
            if is_half_replaced:
                self._refuse_others_files()
        except BaseException:
            self._lock.close()
            raise
        self._clear()
        for empty in (self._new, self._old):
            empty.mkdir()
        self.kept.mkdir(exist_ok=True)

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
        """The manifest's ``images`` may be an iterator. An image's first file is its photo."""
        head = {key: value for key, value in manifest.items() if key != "images"}
        head["files"] = dict(sorted(self._checksums.items()))
        # Named apart, since a tool that rewrites JSON may sort the files.
        images = ({"image": next(iter(e["files"]))} | e for e in manifest.get("images", ()))
        self.write(MANIFEST_NAME, json_with_lists(head, images=images))
        self._refuse_others_files()
        if self._folder.exists():
            self._exchange()
        else:
            self._new.rename(self._folder)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._release(error is None or isinstance(error, CancelledError | ExportError))
        if isinstance(error, OSError):
            raise self._unwritable(error) from error

    def _unwritable(self, error: OSError) -> ExportError:
        return ExportError(f"Cannot write to {self._folder}: {error.strerror or error}.")

    def _release(self, is_over: bool) -> None:
        is_over = is_over or not any(self.kept.iterdir())
        if _is_half_replaced(self._folder):  # even putting it back failed: the next run settles it
            self._lock.close()
            return
        self._clear(*[self.kept] * is_over)
        self._lock.close()
        if is_over:
            shutil.rmtree(self._staging, ignore_errors=True)

    def _clear(self, *more: Path) -> None:
        # New files go first, and their manifest before them: see `_is_half_replaced`.
        with suppress(OSError):
            (self._new / MANIFEST_NAME).unlink()
        for folder in (self._new, self._old, self._gone, *more):
            shutil.rmtree(folder, ignore_errors=True)

    def _settle(self) -> None:
        """After a kill in `_exchange`, make whole again whichever export the folder has part of."""
        if _is_half_replaced(self._folder):
            self._folder.mkdir(exist_ok=True)
            for path in self._manifest_last(self._new if self._gone.exists() else self._old):
                if not os.path.lexists(self._folder / path.name):
                    path.rename(self._folder / path.name)

    def _manifest_last(self, folder: Path) -> list[Path]:
        paths = (path for path in folder.iterdir() if path != self._staging)
        return sorted(paths, key=lambda path: path.name == MANIFEST_NAME)

    def _place(self, name: str) -> Path:
        if (folder := name.rpartition("/")[0]) not in self._made_folders:
            (self._new / folder).mkdir(parents=True, exist_ok=True)
            self._made_folders.add(folder)
        return self._new / name

    def _exchange(self) -> None:
        """The folder itself stays: it may be a mount point, or some shell's working folder."""
        # The manifest leaves first and arrives last, so the folder has one only while it is whole.
        moves = [(path, self._old / path.name) for path in self._manifest_last(self._folder)[::-1]]
        moves += [(self._old, self._gone)]
        moves += [(path, self._folder / path.name) for path in self._manifest_last(self._new)]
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
    if folder.exists() and (os.path.ismount(folder) or not os.access(folder.parent, os.W_OK)):
        return folder / _STAGING_SUFFIX
    name = folder.name
    if len(name) > _LONGEST_NAME:
        name = f"{name[:_LONGEST_NAME]}{zlib.crc32(os.fsencode(name)):x}"
    return folder.parent / f".{name}{_STAGING_SUFFIX}"


def _is_half_replaced(folder: Path) -> bool:
    """Whether files have begun to change places, and the new manifest has not arrived."""
    staging = _staging_for(folder)
    has_begun = (staging / "gone").exists() or any(staging.glob("old/*"))
    return has_begun and (staging / "new" / MANIFEST_NAME).exists()


def _locked(file: Path, folder: Path) -> sqlite3.Connection:
    """A lock that ends with its process, on every system."""
    lock = None
    try:
        lock = sqlite3.connect(file, timeout=0, isolation_level=None)
        lock.execute("PRAGMA journal_mode = OFF")
        lock.execute("BEGIN EXCLUSIVE")
    except sqlite3.Error as error:
        if lock:
            lock.close()
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise ExportError(f"Another export is being written to {folder}.") from error
        raise ExportError(f"Cannot write to {folder}: {error}.") from error
    return lock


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
            if entry.name in (_STAGING_SUFFIX, *_LEFT_BY_FILE_BROWSERS) or entry.name[:2] == "._":
                continue
            if entry.is_dir(follow_symlinks=False):
                yield from _files_under(folder, f"{prefix}{entry.name}/")
            else:
                yield prefix + entry.name
