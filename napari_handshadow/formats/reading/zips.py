"""A zip of labels, as a folder."""

import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ...limits import MAX_ZIP_BYTES
from ...media import UnreadableImage, is_hidden
from ...media.errors import check_bytes
from ..writing.destination import MANIFEST_NAME
from .source import LabelsError, relative_name
from .text_files import most_bytes, naming


@contextmanager
def unpacked(path: Path, suffixes: tuple[str, ...]) -> Iterator[Path]:
    """A scratch folder with the zip's files of those kinds. Any other path is given back."""
    if not (path.suffix.lower() == ".zip" and path.is_file()):
        yield path
        return
    with tempfile.TemporaryDirectory(prefix="handshadow-") as scratch:
        folder = Path(scratch, path.stem)
        try:
            folder.mkdir()
            _extract(path, suffixes, folder)
        except UnicodeError as error:
            raise LabelsError(
                f"The names in {path} are not UTF-8. Unpack it, and import the folder."
            ) from error
        except Exception as error:  # each compression has errors of its own
            raise LabelsError(f"{path} cannot be unpacked: {error}") from error
        inside = list(folder.iterdir())
        is_wrapped = len(inside) == 1 and (inside[0] / MANIFEST_NAME).is_file()
        yield inside[0] if is_wrapped else folder


def _extract(path: Path, suffixes: tuple[str, ...], folder: Path) -> None:
    # macOS writes names in UTF-8 without saying so.
    with zipfile.ZipFile(path, metadata_encoding="utf-8") as archive:
        members = []
        for member in archive.infolist():
            if member.is_dir():
                continue
            name = member.filename = relative_name(member.filename)  # PowerShell's have backslashes
            if name.lower().endswith(suffixes) and not any(map(is_hidden, name.split("/"))):
                with naming(name):
                    check_bytes(member.file_size, most_bytes(name))
                members.append(member)
        size = sum(member.file_size for member in members)
        if size > MAX_ZIP_BYTES:
            raise UnreadableImage(f"It holds more than {MAX_ZIP_BYTES // 10**9} GB.")
        if size > shutil.disk_usage(folder).free / 2:
            raise UnreadableImage("There is no room. Unpack it elsewhere.")
        archive.extractall(folder, members)
