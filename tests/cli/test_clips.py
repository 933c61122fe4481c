import csv
import json
import shutil
from itertools import groupby

import numpy as np
import PIL.Image
import pytest
from footage import scene, write_video

from napari_handshadow.cli import main
from napari_handshadow.formats import MANIFEST_NAME, WRITERS
from napari_handshadow.media import Video, read_photo
from napari_handshadow.project import Status
from napari_handshadow.workflow.dataset import open_dataset


def run(*words):
    return main([str(word) for word in words])


def masks(folder, numbers, name="walk_{:06d}.png", shift=0):
    folder.mkdir(parents=True, exist_ok=True)
    for number in numbers:
        PIL.Image.fromarray(scene(number)[1]).save(folder / name.format(number + shift))
    return folder


def stored(source):
    dataset = open_dataset(source)
    with dataset.project as project:
        heads = {item.name: project.revisions.head(item.id) for item in dataset.items}
    return {name: head.annotation for name, head in heads.items() if head}


def rows(folder):
    return list(csv.DictReader((folder / "frames.csv").read_text("utf-8-sig").splitlines()))


@pytest.fixture
def labelled(video, tmp_path):
    keys = masks(tmp_path / "keys", range(0, 40, 4))
    assert run("import", video, keys, "--ids", "--approved") == 0
    return video


def test_a_folder_of_frames_stays_a_clip_in_natural_order(tmp_path, capsys):
    folder = tmp_path / "frames"
    folder.mkdir()
    for number in range(30):
        PIL.Image.fromarray(scene(number)[0]).save(folder / f"frame{number}.png")
    (folder / "frame17.png").write_bytes(b"damaged")
    assert run("suggest", folder, "--clip") == 1
    told = capsys.readouterr().err
    assert "frame17.png: " in told and "labels shadow, penumbra and hand" in told
    found = stored(folder)
    assert list(found) == [f"frame{number}.png" for number in range(30) if number != 17]
    assert ((found["frame20.png"].start.unpack() > 1) == (scene(20)[1] > 1)).mean() > 0.98
    (folder / "frame17.png").unlink()
    assert run("suggest", folder, "--method", "average") == 0
    assert {state.method for state in stored(folder).values()} == {"clip:average"}
    assert run("suggest", folder) == 0
    assert "0 images. 29 up to date" in capsys.readouterr().out


def test_photos_of_several_sizes_are_no_clip(photos, capsys):
    PIL.Image.new("RGB", (9, 9)).save(photos / "5.png")
    assert run("suggest", photos, "--clip") == 1
    assert "5.png is 9 × 9" in capsys.readouterr().err
    assert not (photos / "labels.handshadow").exists()


@pytest.mark.parametrize("format", WRITERS)
def test_every_format_gets_frames_with_their_times_and_comes_back(labelled, tmp_path, format):
    out = tmp_path / "out"
    assert run("export", labelled, out, "--format", format, "--no-shadow-free") == 0
    table, video = rows(out), Video(labelled)
    assert [(r["clip"], int(r["frame"]), float(r["seconds"])) for r in table] == [
        ("walk.mp4", number, number / 25) for number in range(0, 40, 4)
    ]
    for row in table:
        gap = read_photo(out / row["image"]).pixels.astype(int) - video[int(row["frame"])]
        assert np.abs(gap).mean() < (2 if row["image"].endswith("jpg") else 1e-9)
    assert [split for split, _ in groupby(r["split"] for r in table)] == ["train", "val", "test"]
    (tmp_path / "again").mkdir()
    copy = shutil.copy(labelled, tmp_path / "again")
    assert run("import", copy, out) == 0
    back = stored(tmp_path / "again")
    assert all(np.array_equal(back[f"walk.mp4#{n}"].start.unpack(), scene(n)[1]) for n in (0, 36))


def test_each_video_in_a_folder_is_a_clip_that_stays_in_one_split(tmp_path, capsys):
    folder = tmp_path / "set"
    (folder / "b").mkdir(parents=True)
    for place, name in enumerate(("a.MP4", "a.mkv", "b/a.mp4", "c.avi")):
        write_video(folder / name, (scene(3 * n + place)[0] for n in range(8)))
    (folder / "broken.mp4").write_text("no")
    assert run("export", folder, tmp_path / "out", "--include-unapproved") == 0
    assert "broken.mp4 cannot be opened" in capsys.readouterr().err
    table = rows(tmp_path / "out")
    assert len({row["image"].casefold() for row in table}) == 32
    assert len({(row["clip"], row["split"]) for row in table}) == 4
    assert {row["split"] for row in table} == {"train", "val", "test"}


@pytest.mark.parametrize(
    ("numbers", "name", "shift", "options"),
    [
        ((0, 7), "{}.png", 0, ()),
        ((7, 39), "frame_{:04d}_mask.png", 1, ()),
        ((7, 9), "gt{:06d}.png", 1, ()),
        ((7, 9), "walk/{:03d}.png", 1, ("--first-frame", 1)),
    ],
)
def test_numbered_masks_find_their_frames(video, tmp_path, numbers, name, shift, options):
    (tmp_path / "m/walk").mkdir(parents=True)
    assert run("import", video, masks(tmp_path / "m", numbers, name, shift), "--ids", *options) == 0
    assert list(stored(video)) == [f"walk.mp4#{number}" for number in numbers]


def test_masks_that_may_count_from_0_or_1_are_asked_about(video, tmp_path, capsys):
    assert run("import", video, masks(tmp_path / "m", (7, 9), "{}.png"), "--ids") == 1
    assert "--first-frame" in capsys.readouterr().err


def test_videos_of_the_result_keep_the_frames_times(tmp_path):
    times = [0, 30, 200, 240, 250, 600, 640, 700]
    (tmp_path / "in").mkdir()
    frames = (scene(5 * n)[0] for n in range(8))
    source = write_video(tmp_path / "in/walk.mkv", frames, milliseconds=times, crf="10")
    keys = tmp_path / "keys"
    keys.mkdir()
    PIL.Image.fromarray(scene(20)[1]).save(keys / "walk_000004.png")
    assert run("import", source, keys, "--ids", "--approved") == 0
    assert run("export", source, tmp_path / "a", "--format", "overlay") == 0
    assert run("remove-shadow", source, tmp_path / "b") == 0
    overlay = Video(tmp_path / "a/walk-overlay.mp4")
    free = Video(tmp_path / "b/walk-shadow-free.mp4")
    assert overlay.times == free.times == [time / 1000 for time in times]
    for number in (4, 6):
        image, labels = scene(5 * number)
        assert overlay[number][labels == 2, 2].mean() > image[labels == 2, 2].mean() + 30
        assert abs(free[number][labels == 2].mean() - image[labels == 1].mean()) < 15
    assert json.loads((tmp_path / "b" / MANIFEST_NAME).read_text())["images"][2]["time"] == 0.2


def test_frames_are_reviewed_scored_and_merged(labelled, tmp_path, capsys):
    (tmp_path / "theirs").mkdir()
    theirs = shutil.copy(labelled, tmp_path / "theirs/renamed.mp4")
    assert run("suggest", theirs, "--task", "hand") == 0
    assert run("approve", theirs, "renamed.mp4#5") == 0
    assert run("merge", labelled, tmp_path / "theirs") == 0
    assert stored(labelled)["walk.mp4#5"].status == Status.APPROVED
    capsys.readouterr()
    assert run("review", labelled, "--check", "--order", "uncertain", "--limit", 1) == 0
    name, status, score = capsys.readouterr().out.split()
    assert name.startswith("walk.mp4#") and status == "suggested" and 0 < float(score) < 1
    assert run("status", labelled) == run("evaluate", labelled) == 0
    told = capsys.readouterr().out
    assert "walk.mp4: 40 frames, 11 edited or approved" in told and "against 11 images" in told


def test_a_guessed_task_is_told_and_can_be_put_right(photos, capsys):
    assert run("suggest", photos) == 0
    assert "run this again with --task hand" in capsys.readouterr().err
    assert run("suggest", photos, "--task", "hand") == 0
    assert all(4 in state.classes for state in stored(photos).values())
    assert run("approve", photos, "1.png") == run("suggest", photos, "--task", "shadow") == 0
    assert all(4 in state.classes for state in stored(photos).values())


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        (["sugest", "."], "mean 'suggest'"),
        (["remove"], "mean 'remove-shadow'"),
        (["go", "."], "are"),
    ],
)
def test_a_mistyped_command_is_named(words, advice, capsys):
    with pytest.raises(SystemExit):
        main(words)
    assert advice in capsys.readouterr().err
