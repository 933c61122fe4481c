"""Past a limit, the refusal comes before the memory is taken. Run as a script, it shows times."""

import base64
import json
import struct
import subprocess
import sys
import tempfile
import time
import zipfile
import zlib
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
import tifffile

from napari_handshadow import limits

SPARE_MEMORY = 400_000_000
IMAGE = {"id": 1, "file_name": "1.png", "height": 120, "width": 160}
TRIANGLE = "0 0.1 0.1 0.9 0.1 0.5 0.9\n"


def png(height, width):
    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    header = chunk(b"IHDR", struct.pack(">IIBB3x", width, height, 8, 0))
    return (
        b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(b"\0")) + chunk(b"IEND", b"")
    )


def hollow(size, start=b""):
    def write(path):
        with path.open("wb") as file:
            file.write(start)
            file.truncate(size)

    return write


def tiff(**tags):
    def write(path):
        tifffile.imwrite(path, np.zeros((16, 16), np.uint8), tile=(16, 16), compression="zlib")
        with tifffile.TiffFile(path, mode="r+") as file:
            for name, value in tags.items():
                file.pages.first.tags[name].overwrite(value, dtype="I")

    return write


def npy(*shape):
    return lambda path: np.lib.format.open_memmap(path, "w+", np.uint8, shape)


def zipped(size, count=1, suffix="json"):
    def write(path):
        with zipfile.ZipFile(path, "w") as archive:
            for number in range(count):
                archive.writestr(f"{number}.{suffix}", "")
                archive.filelist[-1].file_size = size

    return write


def video(side=None, frames=None):
    """A Motion JPEG whose headers claim that size, or that many frames."""

    def write(path):
        from footage import numbered, write_video

        data = bytearray(write_video(path, [numbered(0)], "mjpeg").read_bytes())
        if side:
            struct.pack_into(">HH", data, data.index(b"\xff\xc0") + 5, side, side)
            struct.pack_into("<II", data, data.index(b"strf") + 12, side, side)
        else:
            struct.pack_into("<I", data, data.index(b"strh") + 40, frames)
            data += bytes(10 * frames)
        path.write_bytes(data)

    return write


def coco(*outlines, count=1, image=IMAGE, names=("shadow",)):
    annotations = [{"image_id": 1, "category_id": 0, "segmentation": s} for s in outlines]
    categories = [{"id": id, "name": name} for id, name in enumerate(names)]
    return json.dumps(
        {"images": [image], "categories": categories, "annotations": annotations * count}
    )


def labelme(*shapes):
    return json.dumps({"shapes": [{"label": "shadow"} | shape for shape in shapes]})


def photo_cases():
    yield "a.png", png(20_000, 20_000), "250 megapixels"
    yield "b.png", png(2**31 - 1, 2**31 - 1), "250 megapixels"
    yield "c.png", png(1, 2_000_000), "longer than 1,000,000"
    yield "d.png", hollow(limits.MAX_PICTURE_BYTES + 1, png(1, 1)), "4,000 MB"
    yield "a.tif", tiff(ImageWidth=20_000, ImageLength=20_000), "250 megapixels"
    yield "b.tif", tiff(TileWidth=65_536, TileLength=65_536), "tiles"
    yield "c.tif", tiff(ImageWidth=9000, ImageLength=9000, SamplesPerPixel=200), "bands"
    yield "a.avi", video(side=16_000), "70 megapixels"
    yield "b.avi", video(frames=limits.MAX_FRAMES + 1), "250,000 frames"


def label_cases():
    huge, square = IMAGE | {"height": 15_000, "width": 15_000}, [0, 0, 15e3, 0, 15e3, 15e3]
    aliases = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 12)]
    entities = [f'<!ENTITY a{n} "{f"&a{n - 1};" * 9}">' for n in range(1, 12)]
    crop = {"shape_type": "mask", "points": [[0, 0]]}
    yield "1.png", png(20_000, 20_000), "250 megapixels"
    yield "1.npy", npy(20_000, 20_000), "250 megapixels"
    yield "1.npy", npy(30, 9000, 9000), "values"
    yield "a.json", hollow(limits.MAX_DATASET_BYTES + 1), "1,000 MB"
    yield "a.json", "[" * 200_000, "nested too deeply"
    yield "a.json", coco([square], image=IMAGE | {"width": 10**7}), "250 megapixels"
    yield "a.json", coco([square], count=50, image=huge), "bounding boxes"
    yield "a.json", coco([[0, 0, 1, 14_000] * 4000], image=huge), "pixels of outline"
    yield "a.json", coco({"size": [120, 160], "counts": [10**12]}), "runs cover"
    yield "a.json", coco({"size": [120, 160], "counts": "1" * 21_000_000}), "points or runs"
    yield "a.json", coco([square], names=map(str, range(10_001))), "10,000 classes"
    yield "a.json", coco([square], names=["x" * 201]), "200 letters"
    yield "1.json", labelme({"shape_type": "circle", "points": [[0, 0], [1e9, 0]]}), "outline"
    yield "1.json", labelme({"points": [[0, 0]] * 50_001}), "50,000 points"
    yield "1.json", labelme(crop | {"mask": base64.b64encode(png(20_000, 20_000)).decode()}), "250"
    yield "labels/1.txt", TRIANGLE * (limits.MAX_SHAPES + 1), "250,000 shapes"
    yield "labels/1.txt", hollow(limits.MAX_TEXT_BYTES + 1), "200 MB"
    yield "a.xml", f'<!DOCTYPE a [<!ENTITY a0 "x">{"".join(entities)}]><a>&a11;</a>', "DOCTYPE"
    yield "a.xml", '<!DOCTYPE a [<!ENTITY a SYSTEM "1.png">]><annotations>&a;', "DOCTYPE"
    yield "a.yaml", "\n".join(["a0: &a0 x", *aliases, "masks_dir: m", "names: *a11"]), "no name"
    yield "a.yaml", "masks_dir: " + "[" * 500, "nested too deeply"
    yield "a.yaml", hollow(limits.MAX_YAML_BYTES + 1), "1 MB"
    yield "a.zip", zipped(limits.MAX_DATASET_BYTES + 1), "1,000 MB"
    yield "a.zip", zipped(2_000_000_000, 51, "png"), "100 GB"


def try_all(folder):
    import resource

    import av  # noqa: F401 (loaded before the cap)
    import psutil

    from napari_handshadow import import_labels, remove_shadow, suggest
    from napari_handshadow.formats import LabelsError
    from napari_handshadow.media import UnreadableImage, read_photo

    def refused(title, call, kind, cause):
        cap = psutil.Process().memory_info().vms + SPARE_MEMORY
        resource.setrlimit(resource.RLIMIT_AS, (cap, resource.RLIM_INFINITY))
        start = time.process_time()
        with pytest.raises(kind, match=cause):
            call()
        print(f"{time.process_time() - start:.2f} s  {title}: {cause}", flush=True)
        resource.setrlimit(resource.RLIMIT_AS, (resource.RLIM_INFINITY,) * 2)

    def written(path, content):
        path.parent.mkdir(parents=True, exist_ok=True)
        if callable(content):
            content(path)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    for name, content, cause in photo_cases():
        path = written(folder / "large" / name, content)
        refused(name, lambda path=path: read_photo(path), UnreadableImage, cause)
    photos = written(folder / "photos/1.png", PIL.Image.new("L", (160, 120)).save).parent
    for number, (name, content, cause) in enumerate(label_cases()):
        path = written(folder / str(number) / name, content)
        refused(name, lambda path=path: import_labels(photos, path, jobs=1), LabelsError, cause)
    array = np.broadcast_to(np.uint8(1), (30_000, 30_000))
    refused("array", lambda: suggest(array), ValueError, "250 megapixels")
    refused("array", lambda: remove_shadow(array, array), ValueError, "250 megapixels")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux caps memory this way")
def test_input_past_each_limit_is_refused_under_a_memory_cap():
    child = subprocess.run([sys.executable, __file__], capture_output=True, text=True, timeout=300)
    assert child.returncode == 0, child.stdout + child.stderr


if __name__ == "__main__":
    sys.path.append(str(Path(__file__).parent / "benchmarks"))
    with tempfile.TemporaryDirectory() as scratch:
        try_all(Path(scratch))
