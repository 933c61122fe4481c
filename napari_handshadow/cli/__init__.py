"""The ``handshadow`` command. Only the chosen command's code is imported, so help is instant."""

import os
import sys
from collections.abc import Sequence

from .arguments import parse


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None and sys.getfilesystemencoding() != "utf-8" and "utf8" not in sys._xoptions:
        # File names and class names are UTF-8 in projects and exports, whatever the locale says.
        command = [sys.executable, "-X", "utf8", *sys.orig_argv[1:]]
        os.execv(sys.executable, command)
    arguments = parse(sys.argv[1:] if argv is None else argv)

    from .commands import run

    return run(arguments)
