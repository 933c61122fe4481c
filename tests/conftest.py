"""Fixtures for every test: the user's own folders are never touched."""

import os
import tempfile

import cv2
import numpy as np
import PIL.Image
import pytest

# Before napari is imported, as it reads this once.
_home = tempfile.TemporaryDirectory(prefix="handshadow-tests-")
os.environ["NAPARI_CONFIG"] = f"{_home.name}/napari/settings.yaml"
os.environ["HANDSHADOW_CACHE"] = f"{_home.name}/cache"  # so the prototypes are built once


@pytest.fixture(autouse=True)
def user_data(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.getbasetemp() / "user-data" / os.urandom(4).hex()
    monkeypatch.setenv("HANDSHADOW_DATA", str(folder))
    return folder


@pytest.fixture
def photos(tmp_path):
    """A folder of 1.png to 4.png: a pale ground with one shadow, further right in each."""
    folder = tmp_path / "photos"
    folder.mkdir()
    for number in range(1, 5):
        random, light = np.random.default_rng(number), np.ones((120, 160, 3))
        light[30:80, 10 * number : 10 * number + 50] = 0.3, 0.33, 0.4
        # Grain that runs on under a soft edge is what tells a shadow from a dark tile.
        grain = cv2.GaussianBlur(random.normal(1, 0.18, (120, 160)), (0, 0), 1)[..., None]
        image = grain * (205, 200, 190) * cv2.GaussianBlur(light, (0, 0), 1)
        image += random.normal(0, 2, image.shape)
        PIL.Image.fromarray(image.clip(0, 255).astype(np.uint8)).save(folder / f"{number}.png")
    return folder


@pytest.fixture
def video(tmp_path):
    """walk.mp4, alone in its folder: the 40 frames of `footage.scene`."""
    from footage import scene, write_video

    (tmp_path / "clips").mkdir()
    return write_video(tmp_path / "clips/walk.mp4", (scene(n)[0] for n in range(40)), crf="10")


@pytest.fixture
def open_session(photos):
    """Opens `photos`, or another source, without a window."""
    from napari_handshadow.workflow.dataset import open_dataset
    from napari_handshadow.workflow.editing.session import Session

    sessions = []

    def open_(source=photos, classes=(1, 2)):
        sessions.append(Session(open_dataset(source, classes=classes)))
        sessions[-1].wait()
        return sessions[-1]

    yield open_
    for session in sessions:
        session.close()


@pytest.fixture
def paint():
    """Paints a window of the open image and, unless told not to, waits for the mask."""
    from napari_handshadow.workflow.editing.edits import Patch

    def paint_(session, window, value, *, pin=False, wait=True):
        shape = session.image.photo.pixels[window].shape[:2]
        session.paint(Patch(window, np.ones(shape, bool), np.full(shape, value, "u1")), pin=pin)
        if wait:
            session.wait()

    return paint_


@pytest.fixture
def labelled_folder(tmp_path):
    """Makes a project of photos with a shadow and a pale disc, the first ``approved`` approved.

    The disc has the class ``disc``; with 2, only a model that has learned calls it shadow.
    Gives the folder and every photo's true labels.
    """
    from napari_handshadow.media import read_photo
    from napari_handshadow.project import Annotation, Revision, new_class
    from napari_handshadow.workflow.dataset import open_dataset
    from napari_handshadow.workflow.editing import edits

    def make(name="set", count=8, approved=4, disc=2, own=(), seed=0, method=None):
        folder, truths = tmp_path / name, []
        folder.mkdir()
        for number in range(count):
            random = np.random.default_rng([seed, number])
            image, truth = np.full((96, 128, 3), (205.0, 200, 190)), np.ones((96, 128), np.uint8)
            left, (row, column) = random.integers(5, 20), random.integers((25, 85), (70, 105))
            if number % 4:
                image[20:70, left : left + 40] *= (0.3, 0.33, 0.4)
                truth[20:70, left : left + 40] = 2
            inside = np.hypot(*np.ogrid[-row : 96 - row, -column : 128 - column]) < 18
            image[inside], truth[inside] = (250, 190, 150), disc
            pixels = (image + random.normal(0, 2, image.shape)).clip(0, 255).astype(np.uint8)
            PIL.Image.fromarray(pixels).save(folder / f"{number}.png")
            truths.append(truth)
        dataset = open_dataset(folder, classes=(1, 2))
        with dataset.project as project:
            for own_name in own:
                project.save_class(new_class(project.classes, own_name))
            for item, truth in zip(dataset.items[:approved], truths, strict=False):
                digest = read_photo(dataset.path_of(item)).digest
                done = edits.approved(Annotation(method=method), truth, project.labelled, digest)
                project.revisions.append([Revision(item.id, done)])
        return folder, truths

    return make


@pytest.fixture
def stored_labels():
    """Reads the labels that a folder's project starts each image from, by the image's path."""
    from napari_handshadow.workflow.dataset import open_dataset

    def read(source):
        dataset = open_dataset(source)
        with dataset.project as project:
            heads = {item.path: project.revisions.head(item.id) for item in dataset.items}
        return {path: head.annotation.start.unpack() for path, head in heads.items() if head}

    return read


@pytest.fixture(scope="session")
def posed_scenes():
    """Three rendered scenes with their labels and keypoints: one hand, two, and none."""
    from posed_hands import posed_hand

    one, other = (posed_hand(seed, "spread", "paper", sleeve=False)[0] for seed in (1, 2))
    both = np.stack([one.keypoints, other.keypoints + np.array([0, 240])])
    return [
        (one.image, one.labels, both[:1]),
        (np.hstack([one.image, other.image]), np.hstack([one.labels, other.labels]), both),
        (np.full_like(one.image, 200), np.ones_like(one.labels), both[:0]),
    ]


@pytest.fixture
def hands(tmp_path, posed_scenes):
    """A project of `posed_scenes` as 0.png to 2.png, with their true masks imported to check."""
    from napari_handshadow.media import digest_of
    from napari_handshadow.project import Annotation, Origin, Packed, Revision, Status
    from napari_handshadow.workflow.dataset import open_dataset

    (folder := tmp_path / "hands").mkdir()
    for number, (image, _, _) in enumerate(posed_scenes):
        PIL.Image.fromarray(image).save(folder / f"{number}.png")
    dataset = open_dataset(folder, classes=(1, 2, 4))
    with dataset.project as project:
        for item, (_, labels, _) in zip(dataset.items, posed_scenes, strict=True):
            state = Status.SUGGESTED, Origin.IMPORT, digest_of(dataset.path_of(item)), (1, 2, 4)
            project.revisions.append(
                [Revision(item.id, Annotation(*state, start=Packed.of(labels)))]
            )
    return folder


@pytest.fixture(scope="session")
def gesture_takes():
    from gesture_clips import take

    return [take(name, seed) for seed in (1, 2) for name in ("swipe left", "open")]


@pytest.fixture
def gesturing(tmp_path, gesture_takes):
    """An untrimmed video of `gesture_takes` with pauses between, and the frames of each take."""
    from footage import write_video

    frames, ranges = [], []
    for take in gesture_takes:
        frames += [take.frames[0]] * 8
        ranges.append(range(len(frames), len(frames) + len(take.frames)))
        frames += take.frames
    (tmp_path / "gestures").mkdir()
    return write_video(tmp_path / "gestures/all.mp4", frames, crf="10"), ranges
