import pytest

from napari_handshadow.media import read_photo
from napari_handshadow.project import Annotation, Revision
from napari_handshadow.workflow.dataset import open_dataset
from napari_handshadow.workflow.editing import edits


@pytest.fixture
def approve_as():
    """Approves these labels for one image of a folder."""

    def approve(folder, path, labels):
        dataset = open_dataset(folder)
        with dataset.project as project:
            item = next(item for item in dataset.items if item.path == path)
            head, digest = project.revisions.head(item.id), read_photo(folder / path).digest
            old = head.annotation if head else Annotation()
            done = edits.approved(old, labels, project.labelled, digest)
            parent = head and head.uuid
            project.revisions.append([Revision(item.id, done, parent, undo=parent)])

    return approve
