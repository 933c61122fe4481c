"""Each image's finished files, kept out of sight until all are there and through interruptions."""

import json
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .destination import Destination


class Shelf:
    """A ``key`` is a file name that changes with anything that the image's files depend on."""

    def __init__(self, destination: Destination) -> None:
        self._destination, self._kept = destination, destination.kept

    def put(self, key: str, files: Mapping[str, bytes], note: object = None) -> None:
        """``files`` are by their paths, with gaps still to be filled in. ``note`` is any JSON."""
        for number, data in enumerate(files.values()):
            self.part(key, number).write_bytes(data)
        checksums = {path: zlib.crc32(data) for path, data in files.items()}
        (self._kept / key).write_text(json.dumps([checksums, note]))

    def has(self, key: str) -> bool:
        try:
            return all(
                zlib.crc32(self.part(key, number).read_bytes()) == checksum
                for number, checksum in enumerate(self.receipt(key)[0].values())
            )
        except (OSError, AttributeError, TypeError, ValueError):
            return False

    def move_in(self, key: str, name: str) -> dict[str, int]:
        """With ``name`` for each ``*`` in the paths. Gives their checksums, for the manifest."""
        files = {path.replace("*", name): crc for path, crc in self.receipt(key)[0].items()}
        for number, path in enumerate(files):
            self._destination.move_in(path, self.part(key, number))
        return files

    def receipt(self, key: str) -> tuple[dict[str, int], Any]:
        """The files' checksums, in order, and the note."""
        checksums, note = json.loads((self._kept / key).read_bytes())
        return checksums, note

    def part(self, key: str, number: int) -> Path:
        return self._kept / f"{key}.{number}"
