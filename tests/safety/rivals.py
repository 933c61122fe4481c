"""Two editors and a batch run, each a process, on one project at once: FOLDER photos|clip SEED."""

import json
import os
import random
import sys
import traceback
from contextlib import closing
from pathlib import Path

import numpy as np

from napari_handshadow.project import Conflict
from napari_handshadow.workflow.dataset import open_dataset
from napari_handshadow.workflow.editing.session import Session
from tests.safety.kills import command, prepare_to_fork
from tests.safety.scenes import dab, write_clip, write_photos


def edit(source, chance):
    """Gives each finished edit, and whether it was told of the other's first."""
    edits = []
    with closing(Session(open_dataset(source, classes=(1, 2)))) as session:
        for _ in range(8):
            session.go_to(chance.randrange(3))
            session.wait()
            session.clips.propagate()
            for _ in range(4):
                session.advance()
                if not session.image.is_editable:
                    session.wait()
                session.paint(dab(chance))
                was_told = False
                while session.history.failure:
                    assert isinstance(session.history.failure, Conflict), session.history.failure
                    was_told = True
                    session.history.keep_mine()
                if session.image.head:
                    edits.append([session.image.head.uuid, was_told])
    return edits


def batch(source, chance):
    methods = ["auto", "average"] if source.is_file() else ["otsu", "otsu-2d"]
    open_dataset(source, classes=(1, 2)).project.close()
    for method in methods * 2:
        command("suggest", source, "--method", method)
    return []


def start(work, source, chance, log):
    if child := os.fork():
        return child
    try:
        log.write_text(json.dumps(work(source, chance)))
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


def race(folder, kind, seed):
    """They also race to make the project."""
    source = write_clip(folder / "set", 20) if kind == "clip" else write_photos(folder / "set", 8)
    logs = [folder / f"{number}.json" for number in range(3)]
    children = [
        start(work, source, random.Random(f"{seed}{log.name}"), log)
        for work, log in zip((edit, edit, batch), logs, strict=True)
    ]
    assert [os.waitpid(child, 0)[1] for child in children] == [0, 0, 0]
    told = {}
    for uuid, was_told in (edit for log in logs for edit in json.loads(log.read_text())):
        told[uuid] = told.get(uuid) or was_told
    dataset = open_dataset(source)
    with dataset.project as project:
        unmet = set(told)
        for item in dataset.items:
            revision = project.revisions.head(item.id)
            while revision and revision.annotation.has_marks:
                unmet.remove(revision.uuid)
                before = project.revisions.get(revision.parent)
                if before and before.annotation.strokes and not told[revision.uuid]:
                    had, has = (r.annotation.strokes.unpack() > 0 for r in (before, revision))
                    assert np.array_equal(had & has, had)
                revision = _before_any_start(project, before, told)
        assert not unmet
    return len(told), sum(told.values())


def _before_any_start(project, revision, edits):
    """A first edit that met a conflict comes after the suggestion that it corrects."""
    while revision and revision.uuid not in edits and revision.parent:
        revision = project.revisions.get(revision.parent)
    return revision


if __name__ == "__main__":
    prepare_to_fork()
    print(*race(Path(sys.argv[1]), *sys.argv[2:]))
