"""Each image's finished files, kept out of sight until all are there and through interruptions."""

import json
import zlib
from collections.abc import Mapping

from .destination import Destination


class Shelf:
    """A ``key`` is a file name that changes with anything that the image's files depend on."""

    def __init__(self, destination: Destination) -> None:
        self._destination, self._kept = destination, destination.kept

    def put(self, key: str, files: Mapping[str, bytes]) -> None:
        """``files`` are by their paths, with ``*`` for the image's name."""
        for number, data in enumerate(files.values()):
            (self._kept / f"{key}.{number}").write_bytes(data)
        checksums = {path: zlib.crc32(data) for path, data in files.items()}
        (self._kept / key).write_text(json.dumps(checksums))

    def has(self, key: str) -> bool:
        try:
            return all(
                zlib.crc32((self._kept / f"{key}.{number}").read_bytes()) == checksum
                for number, checksum in enumerate(self._checksums(key).values())
            )
        except (OSError, AttributeError, ValueError):
            return False

    def move_in(self, key: str, name: str) -> dict[str, int]:
        """Gives the files' checksums, for the manifest."""
        files = {path.replace("*", name): crc for path, crc in self._checksums(key).items()}
        for number, path in enumerate(files):
            self._destination.move_in(path, self._kept / f"{key}.{number}")
        return files

    def _checksums(self, key: str) -> dict[str, int]:
        return json.loads((self._kept / key).read_bytes())
