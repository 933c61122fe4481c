from collections import Counter

import cv2
import numpy as np
import pytest

from napari_handshadow.formats import ExportError
from napari_handshadow.formats.splits.dealing import Member, clip_of, deal, likeness, parse_shares
from napari_handshadow.formats.splits.groups import groups_of

THIRDS = parse_shares("1,1,1")


def photo(seed):
    coarse = np.random.default_rng(seed).integers(0, 255, (6, 8, 3), np.uint8)
    return cv2.resize(coarse, (128, 96), interpolation=cv2.INTER_CUBIC)


def members(count, group=lambda n: ()):
    return [Member(f"hash{n}", likeness(photo(n)), group(n)) for n in range(count)]


def test_splits_follow_the_shares_and_the_seed_and_stay_put():
    many = members(1000)
    splits = deal(many, parse_shares("70/20/10"), 0)
    assert Counter(splits) == pytest.approx({"train": 700, "val": 200, "test": 100}, abs=40)
    assert deal(many[::3], (0.7, 0.2, 0.1), 0) == splits[::3]
    assert deal(many, (0.7, 0.2, 0.1), 1) != splits


def test_copies_join_their_original_and_move_nothing():
    originals = members(40)
    copies = []
    for n in range(40):
        saved = cv2.imencode(".jpg", cv2.resize(photo(n), (200, 150)), [1, 70])[1]
        copies.append(Member(f"other{n}", likeness(cv2.imdecode(saved, 1))))
    assert deal(originals + copies, THIRDS, 0) == deal(originals, THIRDS, 0) * 2


def test_featureless_photos_are_not_copies_of_each_other():
    noise = np.random.default_rng(0).integers(100, 140, (30, 200, 200), np.uint8)
    splits = deal([Member(str(n), likeness(each)) for n, each in enumerate(noise)], THIRDS, 0)
    assert len(set(splits)) == 3


def test_groups_stay_together_even_when_a_copy_links_two():
    grouped = members(100, lambda n: (f"person{n % 20}",))
    splits = deal(grouped, THIRDS, 0)
    assert splits == splits[:20] * 5
    other = next(n for n in range(20) if splits[n] != splits[0])
    linked = deal(
        [*grouped, Member("hash0", grouped[0].likeness, grouped[other].groups)], THIRDS, 0
    )
    assert linked[0] == linked[other] == linked[-1] == splits[0]


def test_numbered_frames_are_a_clip_and_numbered_photos_are_not():
    assert (
        clip_of("walk/frame_001.jpg") == clip_of("walk/frame_120.jpg") != clip_of("b/frame_1.jpg")
    )
    assert clip_of("highway/input/in000001.jpg")
    assert clip_of("IMG_0001.jpg") is None


PATHS = ["a/kim_1.jpg", "a/lee_1.jpg", "b/kim_2.jpg"]


@pytest.mark.parametrize(
    "text",
    [
        "file,person\nkim_1.jpg,Kim\nlee_1.jpg,Lee\nkim_2.jpg,kim \n",
        "\ufeffWho is who\r\n\r\nKim;a\\kim_1.jpg\r\nLee;LEE_1\r\nKim;kim_2\r\n;\r\n",
        "n\tgroup\timage\n1\tkim\tkim_1\n2\tlee\tlee_1\n3\tkim\tkim_2\n4\tpark\tgone\n",
    ],
)
def test_groups_from_a_table(tmp_path, text):
    (tmp_path / "who.csv").write_bytes(text.encode())
    assert groups_of(PATHS, str(tmp_path / "who.csv"), PATHS) == ["kim", "lee", "kim"]


def test_groups_by_rule_leave_no_image_out_unnoticed(tmp_path):
    assert groups_of(PATHS, "folder", PATHS) == ["a/", "a/", "b/"]
    assert groups_of(PATHS, r"/(\w+)_", PATHS) == ["kim", "lee", "kim"]
    (tmp_path / "who.csv").write_text("kim_1,kim\nlee_one,lee\nkim_2,kim")
    for rule in ("kim", str(tmp_path / "who.csv")):
        with pytest.raises(ExportError, match=r"a/lee_1\.jpg"):
            groups_of(PATHS, rule, PATHS)
