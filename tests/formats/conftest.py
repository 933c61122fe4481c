import numpy as np
import PIL.Image
import pytest

from napari_handshadow import import_labels
from napari_handshadow.project import new_class
from napari_handshadow.workflow.dataset import open_dataset


@pytest.fixture(scope="session")
def awkward():
    """Labels that trip exporters, by their image's name. Class 5 has a Korean name."""
    y, x = np.mgrid[:48, :64]
    radius = np.hypot(y - 24, x - 30)
    ring, line, empty, full, void = (np.ones((48, 64), np.uint8) for _ in range(5))
    ring[(radius < 20) & (radius > 10) | (radius < 4)] = 2
    ring[(radius < 22) & (radius >= 20)] = 3
    ring[40:, 56:] = 5
    line[5, 3:60] = line[:, 63] = line[x == y + 10] = 2
    line[47, 0] = 4
    full[:] = 4
    void[10:30, 10:30], void[20:40, 20:50] = 2, 0
    noise = np.random.default_rng(0).choice(np.uint8([1, 2, 2, 2, 4]), (48, 64))
    return {"ring": ring, "line": line, "빈칸": empty, "full": full, "void": void, "noise": noise}


@pytest.fixture(scope="session")
def labelled(awkward, tmp_path_factory):
    """A folder of photos on which `awkward` is approved."""
    photos, masks = tmp_path_factory.mktemp("photos"), tmp_path_factory.mktemp("truth")
    for seed, (name, labels) in enumerate(awkward.items()):
        pixels = np.random.default_rng(seed).integers(120, 200, (48, 64, 3), np.uint8)
        pixels[labels == 2] //= 3
        PIL.Image.fromarray(pixels).save(photos / f"{name}.{'png' if seed % 2 else 'jpg'}")
        PIL.Image.fromarray(labels).save(masks / f"{name}.png")
    with open_dataset(photos, classes=(1, 2, 3, 4)).project as project:
        project.save_class(new_class(project.classes, "나뭇잎"))
    assert import_labels(photos, masks, ids=True, approved=True).imported == len(awkward)
    return photos
