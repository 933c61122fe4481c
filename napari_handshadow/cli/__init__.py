"""The ``handshadow`` command. Only the chosen command's code is imported, so help is instant."""

import os
import sys
from collections.abc import Sequence

from .arguments import parse

_REPORT = "That is a fault of ours: please report it, with the output under PYTHONDEVMODE=1."


def main(argv: Sequence[str] | None = None) -> int:
    try:
        arguments = parse(sys.argv[1:] if argv is None else argv)

        from .commands import run

        status = run(arguments)
        if sys.stdout:
            sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        print("handshadow: interrupted.", file=sys.stderr)
        return 130
    except BrokenPipeError:  # as in `handshadow review | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except MemoryError:
        print("handshadow: there is not enough memory. A lower --jobs needs less.", file=sys.stderr)
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        print(f"handshadow: it stopped at {error!r}. {_REPORT}", file=sys.stderr)
    return 1
