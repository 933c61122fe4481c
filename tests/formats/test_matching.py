import unicodedata

import pytest

from napari_handshadow.formats import match_names


@pytest.mark.parametrize(
    ("image", "mask"),
    [
        ("IMG_1.JPG", "img_1.png"),
        ("x.jpg", "x_mask.png"),
        ("x.jpg", "x-GT.bmp"),
        ("x.jpg", "x.jpg.png"),
        ("x.jpg", "x_pred_mask.npy"),
        ("x.jpg", "mask_x.png"),
        ("x_hand.jpg", "x_hand_mask.png"),
        ("input/in000007.jpg", "groundtruth/gt000007.png"),
        ("case/image.jpg", "case/mask.png"),
        ("a/0.jpg", "a__0.png"),
        ("train/images/0.jpg", "run3/train/masks/0.png"),
        ("그림자.jpg", unicodedata.normalize("NFD", "그림자.png")),
    ],
)
def test_a_mask_finds_its_image(image, mask):
    assert match_names([image, "b/0.jpg", "b/image.jpg", "x1.jpg"], [mask]).pairs == {image: mask}


@pytest.mark.parametrize(
    ("images", "masks", "reason"),
    [
        (["a/0.jpg", "b/0.jpg"], ["0.png"], "a/0.jpg, b/0.jpg"),
        (["x.jpg", "x.png"], ["x.png"], "x.jpg, x.png"),
        (["x.jpg"], ["x.png", "x_mask.png"], "more than one mask"),
        (["1.jpg"], ["01.png", "10.png", "1_2.png"], "No image"),
        (["a/0.jpg", "b/1.jpg"], ["b/0.png"], "No image"),
    ],
)
def test_doubts_are_named_and_not_guessed(images, masks, reason):
    matches = match_names(images, masks)
    assert not matches.pairs
    assert all(reason in matches.left_out[mask] for mask in masks)


def test_a_folder_that_the_photos_lack_does_not_lend_its_masks():
    matches = match_names(["a/0.jpg", "a/1.jpg"], ["a/1.png", "b/0.png"])
    assert matches.pairs == {"a/1.jpg": "a/1.png"}


def test_a_dataset_names_its_photo_with_the_extension():
    assert match_names(["x.jpg", "x.png"], ["x.png"], {"x.png"}).pairs == {"x.png": "x.png"}
