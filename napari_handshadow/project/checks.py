"""Whether the values in a project file are of the kinds that we write."""

import math
import re
from functools import cache
from pathlib import PurePath
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

_LEADS_OUTSIDE = re.compile(r"^([A-Za-z]:)?[\\/]|(^|[\\/])\.\. *($|[\\/])|\0")


def check_fields(record: Any) -> None:
    """Raise `TypeError` unless a dataclass holds what its annotations say."""
    made_as: type = type(record)
    for name, kind in _fields(made_as).items():
        if not _is_a(getattr(record, name), kind):
            raise TypeError(name)


def stays_inside(path: str) -> bool:
    """Whether it names something under a folder, here and on other systems."""
    return not (_LEADS_OUTSIDE.search(path) or (":" in path and PurePath(path).anchor))


@cache
def _fields(record: type) -> dict[str, Any]:
    return get_type_hints(record)


def _is_a(value: object, kind: Any) -> bool:
    if kind is float:
        return isinstance(value, int | float) and math.isfinite(value)
    if type(value) is kind:
        return True
    parts = get_args(kind)
    if isinstance(kind, UnionType):
        return type(value) in parts or any(_is_a(value, part) for part in parts)
    if get_origin(kind) is tuple and isinstance(value, tuple):
        parts = parts[:1] * len(value) if parts[-1] is ... else parts
        return len(parts) == len(value) and all(map(_is_a, value, parts))
    return isinstance(value, get_origin(kind) or kind)
