"""Reading JSON, XML, YAML and plain text, within the limits. Faults raise `UnreadableImage`."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.parsers import expat

import webencodings
import yaml

from ...limits import (
    MAX_DATASET_BYTES,
    MAX_NESTING,
    MAX_PICTURE_BYTES,
    MAX_TEXT_BYTES,
    MAX_YAML_BYTES,
)
from ...media.errors import UnreadableImage, check_bytes

_MOST_BYTES = {
    **dict.fromkeys((".json", ".xml"), MAX_DATASET_BYTES),
    **dict.fromkeys((".yaml", ".yml"), MAX_YAML_BYTES),
    **dict.fromkeys((".jsonl", ".txt", ".names", ".csv", ".tsv"), MAX_TEXT_BYTES),
}


def most_bytes(name: str) -> int:
    return _MOST_BYTES.get(name[name.rfind(".") :].lower(), MAX_PICTURE_BYTES)


def _read(path: Path) -> bytes:
    size = path.stat().st_size
    check_bytes(size, most_bytes(path.name))
    return path.read_bytes() if size else b""  # a pipe would be waited on for ever


def read_json(path: Path) -> Any:
    with faults_explained():
        return json.loads(_read(path))


def read_text(path: Path) -> str:
    """UTF-8, or UTF-16 with its mark, as Excel and PowerShell write it."""
    with faults_explained():
        return webencodings.decode(_read(path), "utf-8", "strict")[0]


def read_lines(path: Path) -> list[str]:
    """`str.splitlines` would also break a name at a control character."""
    return read_text(path).replace("\r\n", "\n").replace("\r", "\n").split("\n")


def read_yaml(path: Path, wanted: str) -> dict[str, Any]:
    """Empty unless it has the key ``wanted``. Values stay text, so a class may be named "no".

    An alias is the very object that it names. Never turn one into text, which would expand it.
    """
    if wanted not in (text := read_text(path)):
        return {}
    with faults_explained():
        depth = 0
        for event in yaml.parse(text, yaml.CBaseLoader):  # loading would overflow the C stack
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_NESTING:
                raise RecursionError
        content = yaml.load(text, yaml.CBaseLoader)
    return content if isinstance(content, dict) and wanted in content else {}


def read_xml(path: Path, root: str) -> ElementTree.Element | None:
    """None unless its root has that tag."""
    with faults_explained():
        data = _read(path)
        return ElementTree.fromstring(data) if _root_tag(data) == root else None


def _root_tag(data: bytes) -> str | None:
    tags: list[str] = []

    def stop(tag: str, _: object) -> None:
        tags.append(tag)
        raise StopIteration

    def refuse(*_: object) -> None:
        raise UnreadableImage("It has a DOCTYPE, whose entities could be of any size. Remove that.")

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.StartDoctypeDeclHandler = stop, refuse
    with suppress(StopIteration):
        parser.Parse(data, True)
    return next(iter(tags), None)


@contextmanager
def faults_explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UnreadableImage(f"The file cannot be read: {error.strerror or error}.") from error
    except UnicodeError as error:
        raise UnreadableImage("The file is not UTF-8 text. Save it as UTF-8.") from error
    except json.JSONDecodeError as error:
        raise UnreadableImage(f"The file is not valid JSON: {error}.") from error
    except (ElementTree.ParseError, expat.ExpatError) as error:
        raise UnreadableImage(f"The file is not valid XML: {error}.") from error
    except yaml.YAMLError as error:
        raise UnreadableImage(f"The file is not valid YAML: {error}") from error
    except RecursionError as error:
        raise UnreadableImage("The file is nested too deeply.") from error
    except MemoryError as error:
        raise UnreadableImage("There is not enough memory to read the file.") from error
    except KeyError as error:
        raise UnreadableImage(f"It lacks {error}.") from error
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise UnreadableImage(f"It does not follow the format: {error}.") from error


@contextmanager
def naming(file: str) -> Iterator[None]:
    """As `faults_explained`, for a file that the message would not name otherwise."""
    try:
        with faults_explained():
            yield
    except UnreadableImage as error:
        raise UnreadableImage(f"{file}: {error}") from error
