"""What a writer is given, and the names that it may use for files."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

_UNSAFE = re.compile(r'[\x00-\x1f<>:"/\\|?*]|^[. ]|[. ]$')
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.I)
_LONGEST_NAME_BYTES = 200


@dataclass(frozen=True, eq=False)
class Example:
    #: A file stem that no other example of the export has.
    name: str
    #: Upright, like the labels.
    image: np.ndarray
    labels: np.ndarray
    #: The classes that the labels vouch for, each with a name that is safe for a folder.
    classes: Mapping[int, str]


Writer = Callable[[Example], Iterator[tuple[str, bytes]]]


def unique_names(wanted: Sequence[str]) -> list[str]:
    """File names close to the wanted ones that are valid, and distinct, on every system."""
    names = []
    taken = set()
    for text in wanted:
        text = text.encode()[-_LONGEST_NAME_BYTES:].decode(errors="ignore")
        name = stem = _UNSAFE.sub("_", f"_{text}" if _WINDOWS_DEVICE.fullmatch(text) else text)
        number = 1
        while (key := unicodedata.normalize("NFC", name).casefold()) in taken:
            number += 1
            name = f"{stem}_{number}"
        taken.add(key)
        names.append(name)
    return names
