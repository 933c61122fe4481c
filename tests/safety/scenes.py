"""Small datasets, and what their projects hold."""

import sys
from pathlib import Path

import cv2
import numpy as np
from footage import scene, write_video

from napari_handshadow.media import digest_of
from napari_handshadow.project import Annotation, Revision
from napari_handshadow.workflow.dataset import open_dataset
from napari_handshadow.workflow.editing import edits

SHAPE = 48, 64
IN_CHECKOUT = {"cwd": Path(__file__).parents[2], "timeout": 900}


def module(name, *arguments):
    """The command that runs one of this folder's programs."""
    run = (
        "import os, runpy, sys; sys.path += ['tests/benchmarks'];"
        "os.environ['OMP_NUM_THREADS'] = '1';"
        f"runpy.run_module('tests.safety.{name}', run_name='__main__')"
    )
    return [sys.executable, "-c", run, *map(str, arguments)]


def picture(number):
    image = scene(number, SHAPE)[0]
    image[0, :2, 0] = divmod(number, 256)  # no two are the same
    return image


def write_photos(folder, count, suffix=".png", first=0):
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(first, first + count):
        cv2.imwrite(str(folder / f"{number}{suffix}"), picture(number)[..., ::-1])
    return folder


def write_clip(folder, count, name="walk.mp4", first=0):
    folder.mkdir(parents=True, exist_ok=True)
    pictures = map(picture, range(first, first + count))
    return write_video(folder / name, pictures, crf="10", threads="1")


def dab(chance, classes=(1, 2)):
    row, column = (chance.randrange(side - 4) for side in SHAPE)
    window = np.s_[row : row + 4, column : column + 4]
    values = np.full((4, 4), chance.choice(classes), np.uint8)
    return edits.Patch(window, np.ones((4, 4), bool), values)


def approve(source, *names, **options):
    """These images, or all, each with labels of its own."""
    dataset = open_dataset(source, classes=(1, 2), **options)
    with dataset.project as project, project.transaction():
        for item in dataset.items:
            if item.name in names or not names:
                labels = np.ones(SHAPE, np.uint8)
                labels.flat[: item.id] = 2
                digest = digest_of(dataset.path_of(item), item.frame)
                done = edits.approved(Annotation(), labels, project.labelled, digest)
                head = project.revisions.head(item.id)
                project.revisions.append([Revision(item.id, done, head and head.uuid)])
    return heads(source, options.get("project_file"))


def heads(source, project_file=None):
    """Each listed image's state by its name, once all of it has proved readable."""
    dataset, found = open_dataset(source, project_file), {}
    with dataset.project as project:
        for item in dataset.items:
            head = project.revisions.head(item.id)
            assert item.status == (head.annotation.status if head else "new")
            if head:
                found[item.name] = head
                for packed in filter(None, (head.annotation.start, head.annotation.strokes)):
                    packed.unpack()
    return found
