"""Compiling the engine on the first run, in another process.

Numba's compiler is Python: in a thread it would hold the interpreter and make the window crawl.
The other process fills numba's cache on disk, from which this one then loads.
"""

import hashlib
import os
import re
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

from ..project import data_folder
from .editing.jobs import check_wanted

_PACKAGE = Path(__file__).resolve().parents[1]
#: The parts of the engine. Those after the first are compiled only for projects that use them.
LABELS, POSES, GESTURES = "labels", "poses", "gestures"


class WarmUp:
    def __init__(self, part: str = LABELS) -> None:
        #: How many functions, or for poses prototypes, are done, and of how many.
        self.progress: tuple[int, int] | None = None
        self._part, self._finished = part, threading.Event()
        self._stamp = data_folder() / "compiled" / f"{engine_version()}-{part}"
        if self._stamp.exists():
            self._finished.set()
        else:
            threading.Thread(target=self._run, daemon=True).start()

    @property
    def is_running(self) -> bool:
        return not self._finished.is_set()

    def wait(self, progress: Callable[[int, int], None] | None = None) -> None:
        while not self._finished.wait(0.2):
            if progress and self.progress:
                progress(*self.progress)
            check_wanted()

    def _run(self) -> None:
        # On any failure the engine is simply compiled here, when it is first used.
        with (
            suppress(OSError),
            subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.exercise", self._part],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            ) as process,
        ):
            for line in process.stdout or ():
                if found := re.fullmatch(rb"(\d+) (\d+)\s*", line):
                    self.progress = int(found[1]), int(found[2])
            if process.wait() == 0:
                self._stamp.parent.mkdir(parents=True, exist_ok=True)
                self._stamp.touch()
        self._finished.set()


@cache
def warm_up(part: str = LABELS) -> WarmUp:
    """This process's one warm-up of that part, started at the first call."""
    return WarmUp(part)


@cache
def engine_version() -> str:
    """Changes whenever numba would find its cache out of date."""
    files = [(path, path.stat().st_mtime) for path in sorted(_PACKAGE.rglob("*.py"))]
    facts = [sys.version, version("numba"), os.environ.get("NUMBA_CACHE_DIR"), files]
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]
