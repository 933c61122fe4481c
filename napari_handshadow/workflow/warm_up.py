"""Compiling the engine on the first run, in another process.

Numba's compiler is Python: in a thread it would hold the interpreter and make the window crawl.
The other process fills numba's cache on disk, from which this one then loads.
"""

import hashlib
import os
import subprocess
import sys
import threading
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

from ..project import data_folder

_PACKAGE = Path(__file__).resolve().parents[1]


class WarmUp:
    def __init__(self) -> None:
        #: How many functions have been compiled so far.
        self.compiled = 0
        self._finished = threading.Event()
        self._stamp = data_folder() / "compiled" / _engine_version()
        if self._stamp.exists():
            self._finished.set()
        else:
            threading.Thread(target=self._run, daemon=True).start()

    @property
    def is_running(self) -> bool:
        return not self._finished.is_set()

    def wait(self) -> None:
        while not self._finished.wait(0.2):
            if not threading.main_thread().is_alive():
                raise RuntimeError("The program is closing.")

    def _run(self) -> None:
        # On any failure the engine is simply compiled here, when it is first used.
        with (
            suppress(OSError),
            subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.exercise"],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            ) as process,
        ):
            for _ in process.stdout or ():
                self.compiled += 1
            if process.wait() == 0:
                self._stamp.parent.mkdir(parents=True, exist_ok=True)
                self._stamp.touch()
        self._finished.set()


@cache
def warm_up() -> WarmUp:
    """The one warm-up of this process, started at the first call."""
    return WarmUp()


def _engine_version() -> str:
    """Changes whenever numba would find its cache out of date."""
    files = [(path, path.stat().st_mtime) for path in sorted(_PACKAGE.rglob("*.py"))]
    facts = [sys.version, version("numba"), os.environ.get("NUMBA_CACHE_DIR"), files]
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]
