"""The one way this package compiles its loops."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Serial and without the GIL: numba's parallel loops abort when two threads enter them."""
    return cast(Function, numba.njit(function, cache=True, nogil=True, error_model="numpy"))
