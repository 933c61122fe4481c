"""Hugging Face's imagefolder: in each split, a table that pairs photos with masks."""

import json
import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...media import UnreadableImage
from ..masks.levels import VOID, Value
from ..reading.source import Listing, Source, check_class_count, class_name, relative_name
from ..reading.text_files import naming, read_json, read_lines
from ..writing import pictures
from ..writing.writer import Encoded, Entries, Example, SharedFiles, Writer

_FOLDERS = {"train": "train", "val": "validation", "test": "test"}


class ImageFolder(Writer):
    def encode(self, example: Example) -> Encoded:
        suffix, photo = pictures.photo_without_loss(example)
        return Encoded(
            {
                f"{{split}}/images/{{name}}{suffix}": photo,
                "{split}/masks/{name}.png": pictures.png(self.numbered(example.labels)),
            }
        )

    def places(self, entries: Entries) -> Iterator[dict[str, str]]:
        return (place | {"split": _FOLDERS[place["split"]]} for place in super().places(entries))

    def shared_files(self, entries: Entries, splits: Sequence[str]) -> SharedFiles:
        names = {number: self.names[known.id] for number, known in enumerate(self.classes)}
        yield "id2label.json", [json.dumps(names, indent=1).encode()]
        for split in splits:
            yield f"{_FOLDERS[split]}/metadata.jsonl", _rows(entries, split)


def _rows(entries: Entries, split: str) -> Iterator[bytes]:
    for entry in entries(split):
        image, mask = (path.partition("/")[2] for path in list(entry.files)[:2])
        yield json.dumps({"image_file_name": image, "mask_file_name": mask}).encode() + b"\n"


def _read_rows(path: Path) -> Iterator[Any]:
    for number, line in enumerate(read_lines(path), 1):
        if line.strip():
            try:
                yield json.loads(line)
            except json.JSONDecodeError as error:
                raise UnreadableImage(f"Line {number} is not valid JSON: {error.msg}.") from error


def read(listing: Listing) -> Source:
    source = Source()
    for file in listing.ending("metadata.jsonl"):
        with source.trying(file):
            names: dict[Value, str] | None = None
            if path := listing.beside(file, "id2label.json"):
                with naming(path.name):
                    check_class_count(given := read_json(path))
                    names = {int(number): class_name(name) for number, name in given.items()}
                source.names |= set(names.values())
                names.setdefault(255, VOID)
            for row in _read_rows(listing.folder / file):
                if "mask_file_name" not in row:
                    continue
                image, mask = (
                    posixpath.join(posixpath.dirname(file), relative_name(name))
                    for name in (
                        row.get("image_file_name") or row["file_name"],
                        row["mask_file_name"],
                    )
                )
                if found := listing.find(mask):
                    source.labelled.append(
                        replace(listing.mask_files([found], names)[0], name=image, is_photo=True)
                    )
                else:
                    source.failures[mask] = "The file is missing."
    return source
