import cv2
import numpy as np
import PIL.Image
import PIL.ImageOps
import pytest
import tifffile

from napari_handshadow.media import UnreadableImage, check_image, read_photo

RGB = np.random.default_rng(0).integers(0, 256, (3, 5, 3), np.uint8).repeat(16, 0).repeat(16, 1)
DEEP = RGB.astype(np.uint16) * 256 + 7


def assert_close(found, expected):
    assert found.shape == expected.shape
    assert np.abs(found.astype(int) - expected).mean() < 6  # JPEG is lossy


@pytest.mark.parametrize(
    ("suffix", "mode"),
    [(suffix, mode) for suffix in ("png", "tif", "bmp") for mode in ("1", "L", "P", "RGB")]
    + [("png", "RGBA"), ("tif", "RGBA"), ("webp", "RGBA"), ("webp", "RGB"), ("tif", "LA")]
    + [("jpg", "L"), ("jpg", "RGB"), ("jpg", "CMYK"), ("tif", "CMYK")],
)
def test_colours_are_those_that_pillow_shows(tmp_path, suffix, mode):
    path = tmp_path / f"사진 1.{suffix}"
    PIL.Image.fromarray(RGB).convert(mode).save(
        path, **({} if suffix == "tif" else {"quality": 98})
    )
    expected = PIL.Image.open(path).convert("L" if mode in ("1", "L", "LA") else "RGB")
    assert_close(read_photo(path).pixels, np.asarray(expected))


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif"])
def test_every_orientation_comes_upright(tmp_path, suffix, orientation):
    stored = PIL.Image.fromarray(RGB)
    stored.getexif()[274] = orientation
    stored.save(tmp_path / f"a.{suffix}", exif=stored.getexif(), subsampling=0, lossless=True)
    expected = np.asarray(PIL.ImageOps.exif_transpose(stored))
    assert_close(read_photo(tmp_path / f"a.{suffix}").pixels, expected)


@pytest.mark.parametrize("pixels", [DEEP, DEEP[..., 0]])
def test_16_bit_png_keeps_its_depth(tmp_path, pixels):
    cv2.imwrite(str(tmp_path / "a.png"), pixels[..., ::-1] if pixels.ndim == 3 else pixels)
    np.testing.assert_array_equal(read_photo(tmp_path / "a.png").pixels, pixels, strict=True)


@pytest.mark.parametrize(
    ("stored", "options", "expected"),
    [
        (DEEP, {"compression": "lzw"}, DEEP),
        (np.moveaxis(DEEP, 2, 0), {"planarconfig": "separate", "photometric": "rgb"}, DEEP),
        (RGB / np.float32(255), {"photometric": "rgb"}, RGB / np.float32(255)),
        (255 - RGB[..., 0], {"photometric": "miniswhite"}, RGB[..., 0]),
        (np.stack([DEEP[..., 0], DEEP[..., 1]]), {}, DEEP[..., 0]),
    ],
)
def test_tiff_is_exact(tmp_path, stored, options, expected):
    tifffile.imwrite(tmp_path / "a.tif", stored, **options)
    np.testing.assert_array_equal(read_photo(tmp_path / "a.tif").pixels, expected, strict=True)


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif", "bmp"])
def test_a_file_cut_short_is_refused(tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    PIL.Image.fromarray(RGB).save(path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(UnreadableImage, match="damaged"):
        read_photo(path)


@pytest.mark.parametrize("read", [read_photo, check_image])
@pytest.mark.parametrize(("data", "why"), [(b"", "empty"), (b"<html>", "not a"), (None, "missing")])
def test_each_fault_has_its_reason(tmp_path, read, data, why):
    if data is not None:
        (tmp_path / "a.jpg").write_bytes(data)
    with pytest.raises(UnreadableImage, match=why):
        read(tmp_path / "a.jpg")
