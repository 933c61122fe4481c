"""File names that every system accepts."""

import re
from collections.abc import Sequence

from ...media import composed

_UNSAFE = re.compile(r'[\x00-\x1f<>:"/\\|?*]|^[. ]|[. ]$')
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.I)
_LONGEST_NAME_BYTES = 200


def unique_names(wanted: Sequence[str]) -> list[str]:
    """File names close to the wanted ones that are valid, and distinct, on every system."""
    names = []
    taken = set()
    for text in wanted:
        text = text.encode()[-_LONGEST_NAME_BYTES:].decode(errors="ignore")
        name = stem = _UNSAFE.sub("_", f"_{text}" if _WINDOWS_DEVICE.fullmatch(text) else text)
        number = 1
        while (key := composed(name).casefold()) in taken:
            number += 1
            name = f"{stem}_{number}"
        taken.add(key)
        names.append(name)
    return names
