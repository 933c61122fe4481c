from napari_handshadow.media import find_images, natural_order


def listed(folder, *names, markers=()):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return sorted(find_images(folder, markers).images, key=natural_order)


def test_photos_come_in_the_order_people_expect(tmp_path):
    wanted = ["a/x.webp", "a b/x.bmp", "frame.png", "Frame2.JPG", "frame10.tiff"]
    assert listed(tmp_path, *wanted, "._frame.png", ".git/x.png", "notes.txt") == wanted


def test_masks_are_left_out_only_beside_images(tmp_path):
    photos = ["carnival/masks/1.jpg", "sbu/ShadowImages/1.jpg", "train/images/1.jpg"]
    assert listed(tmp_path, *photos, "sbu/ShadowMasks/1.png", "train/masks/1.png") == photos


def test_a_marked_folder_is_left_out(tmp_path):
    assert listed(tmp_path, "a.png", "m", "out/m", "out/x/b.png", markers=["m"]) == ["a.png"]


def test_a_loop_of_links_ends(tmp_path):
    (tmp_path / "again").symlink_to(tmp_path)
    assert listed(tmp_path, "a.png") == ["a.png"]


def test_masks_that_lie_among_the_photos_are_not_photos(tmp_path):
    photos = [
        "a.jpg",
        "face_mask.jpg",
        "train_A/1.png",
        "clip/input/in1.jpg",
        "x_A/1.png",
        "x_B/1.png",
    ]
    for name in [*photos, "A_mask.png", "train_B/1.png", "train_C/1.png", "clip/ROI.bmp"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert sorted(find_images(tmp_path).images) == sorted(photos)
