"""Sets on disk: ``images/``, ``masks/``, ``free/`` and ``scribbles/``, paired by file stem."""

import argparse
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image
from robot import HAND, LIT, SHADOW

EXAMPLES = 20
#: The class that a task's masks hold.
TARGETS = {"shadow": SHADOW, "hand": HAND}


@dataclass
class Case:
    path: Path
    image: np.ndarray
    truth: np.ndarray
    target: int

    @property
    def strokes(self) -> np.ndarray | None:
        """What a person painted on this image, where the set has that."""
        has_strokes = (self.path.parent.parent / "scribbles").exists()
        return read(partner(self.path, "scribbles"), "L") if has_strokes else None

    @property
    def labels(self) -> np.ndarray:
        return np.where(self.truth, self.target, LIT).astype(np.uint8)


def read(path: Path, mode: str = "RGB") -> np.ndarray:
    return np.array(Image.open(path).convert(mode))


def partner(path: Path, folder: str) -> Path:
    return next(p for p in (path.parent.parent / folder).iterdir() if p.stem == path.stem)


def add_set_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sets", nargs="+", type=Path, help="folders with images/ and masks/")
    parser.add_argument("--task", required=True, choices=TARGETS, help="what the masks hold")


def cases(folder: Path, task: str, grey: bool = False) -> list[Case]:
    """A set's cases in a fixed, shuffled order."""
    paths = sorted((folder / "images").iterdir())
    return [
        Case(
            path,
            read(path, "L" if grey else "RGB"),
            read(partner(path, "masks"), "L") > 127,
            TARGETS[task],
        )
        for path in (paths[i] for i in np.random.RandomState(0).permutation(len(paths)))
    ]


def split(everything: list[Case], taught: bool) -> tuple[list[Case], list[Case]]:
    """Examples to learn from, and cases to score. The scored cases are the same either way."""
    kept = EXAMPLES if len(everything) >= 2 * EXAMPLES else 0
    if taught and not kept:
        raise SystemExit(f"learning needs a set of at least {2 * EXAMPLES} images")
    return everything[:kept] if taught else [], everything[kept:]
