"""The one way this package compiles its loops."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

#: Those of the modules imported so far, so that the first run can say how far it has come.
kernels: list[Callable[..., Any]] = []


def compiled(function: Function) -> Function:
    """Serial and without the GIL: numba's parallel loops abort when two threads enter them."""
    dispatcher = numba.njit(function, nogil=True, error_model="numpy")
    with suppress(RuntimeError):  # with no folder to write to, each run compiles again
        dispatcher.enable_caching()
    kernels.append(dispatcher)
    return cast(Function, dispatcher)
