"""A clip's observations, which are kept on disk until it or its labels change."""

import hashlib
import tempfile
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ...labels import HAND
from ...media import UnreadableImage
from ...project import Project, data_folder
from .. import labelling
from ..batches.batch import Progress, no_progress
from ..clips.clip import Clip
from ..clips.model import Bridged
from ..warm_up import engine_version

if TYPE_CHECKING:
    from ...gesture import Observations


def observations_of(
    project_file: Path, clip: Clip, progress: Progress = no_progress
) -> "Observations":
    """From the user's masks where frames have them. Any thread may call it.

    It raises `UnreadableImage` if the clip is gone. To cancel it, raise from ``progress``.
    """
    from ...gesture import Observations, observe

    frames = clip.frames
    with Project(project_file) as project:
        classes = project.labelled
        corrections = project.revisions.corrections() if HAND in classes else {}
        stamps = [_stamp(project.root / path) for path in dict.fromkeys(i.path for i in clip.items)]
        key = _hash(engine_version(), stamps, [corrections.get(item.id) for item in clip.items])
        path = data_folder() / "observations" / f"{_hash(project_file, clip.name)}.npz"
        # Damage shows as one of many errors, from the archive's checksums to numpy's parser.
        with suppress(Exception), path.open("rb") as file, np.load(file) as stored:
            if stored["key"] == key:
                return Observations(**{name: stored[name] for name in stored if name != "key"})

        def labels(number: int) -> np.ndarray | None:
            id = clip.items[number].id
            head = project.revisions.head(id) if id in corrections else None
            if not (head and (state := head.annotation).start and HAND in state.classes):
                return None
            with suppress(UnreadableImage):
                if state.digest == frames.digest(number) and state.start.shape == frames.shape:
                    return labelling.draft_labels(state, frames[number], classes)
            return None

        total, done = min(len(frames), len(clip.items)), count()
        seconds = frames.time(total - 1) - frames.time(0)
        seen = observe(
            map(Bridged(frames, {}).__getitem__, range(total)),
            labels,
            rate=min((total - 1) / seconds, 1000) if seconds > 0 else 30,
            tick=lambda: progress(next(done), total),
        )
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            np.savez(draft := Path(folder, path.name), **vars(seen), key=key)
            draft.replace(path)
    return seen


def _stamp(path: Path) -> tuple[str, int, int] | None:
    with suppress(OSError):
        stat = path.stat()
        return path.name, stat.st_size, stat.st_mtime_ns
    return None


def _hash(*facts: object) -> str:
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:24]
