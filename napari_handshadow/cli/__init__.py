"""The ``handshadow`` command. Only the chosen command's code is imported, so help is instant."""

import sys
from collections.abc import Sequence

from .arguments import parse


def main(argv: Sequence[str] | None = None) -> int:
    arguments = parse(sys.argv[1:] if argv is None else argv)

    from .commands import run

    return run(arguments)
