"""The samples: a copy to practise on, and a run through them without a window."""

import shutil
import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np

from ..labels import TASK_CLASSES
from ..media import read_photo
from ..project import PROJECT_NAME, ProjectError, data_folder
from ..samples import samples_folder
from .batches.batch import Progress, no_progress
from .dataset import open_dataset
from .editing.edits import Patch
from .editing.session import Session
from .exports.exporting import Summary, export

SAMPLE_CLASSES = TASK_CLASSES["hand"]


def practice_folder() -> Path:
    """The user's own copy of the sample photos, with its project."""
    folder = data_folder() / "samples"
    folder.mkdir(parents=True, exist_ok=True)
    for photo in (samples_folder() / "images").iterdir():
        if not (folder / photo.name).exists():
            shutil.copyfile(photo, folder / photo.name)  # without the package's read-only mode
    open_dataset(folder, folder / PROJECT_NAME, SAMPLE_CLASSES).project.close()
    return folder


def label_samples(progress: Progress = no_progress) -> Summary:
    """Paint each sample's stored strokes, approve it, and export them all."""
    with tempfile.TemporaryDirectory() as scratch:
        dataset = open_dataset(
            samples_folder() / "images", Path(scratch, PROJECT_NAME), SAMPLE_CLASSES
        )
        with closing(Session(dataset)) as session:
            for index, item in enumerate(dataset.items):
                progress(index, len(dataset.items))
                session.go_to(index)
                session.wait()
                path = samples_folder() / "strokes" / f"{Path(item.path).stem}.png"
                strokes = read_photo(path).pixels
                if patch := Patch.between(np.zeros_like(strokes), strokes):
                    session.paint(patch)
                session.wait()
                if not session.approve(session.image.mask):
                    raise ProjectError(f"{item.path}: {session.image.problem}")
            return export(dataset, data_folder() / "sample-export")
