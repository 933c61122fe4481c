"""Labels belong to a file's content, whatever becomes of its name."""

import os
import random
import shutil
import unicodedata

import pytest

from napari_handshadow import export_labels
from napari_handshadow.cli import main
from napari_handshadow.media import digest_of
from napari_handshadow.project import ProjectError, Tag
from napari_handshadow.workflow import following
from napari_handshadow.workflow.dataset import open_dataset
from napari_handshadow.workflow.learning.lessons import Tutor
from tests.safety.scenes import approve, dab, heads, write_clip, write_photos


@pytest.fixture(params=[".png", ".bmp"], ids=["sizes differ", "one size"])
def folder(request, tmp_path):
    folder = write_photos(tmp_path / "set", 4, request.param)
    for path, name in zip(sorted(folder.iterdir()), "abcd", strict=True):
        os.utime(path.rename(folder / f"{name}.png"), (0, 0))
    return folder


@pytest.fixture
def reads(monkeypatch):
    """The files that were hashed."""
    names = []

    def counted(path, frame):
        names.append(path.name)
        return digest_of(path, frame)

    monkeypatch.setattr(following, "digest_of", counted)
    return names


def move(folder, *pairs):
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        (folder / new).parent.mkdir(exist_ok=True)
        (folder / old).replace(folder / new)


def opened(source, *more):
    dataset = open_dataset(source, *more)
    dataset.project.close()
    return dataset


@pytest.mark.parametrize(
    ("moves", "a", "b"),
    [
        ("a.png z.png", "z.png", "b.png"),
        ("a.png A.PNG", "A.PNG", "b.png"),
        ("a.png sub/a.png b.png sub/e.png", "sub/a.png", "sub/e.png"),
        ("a.png t b.png a.png t b.png", "b.png", "a.png"),
        ("a.png t c.png a.png t c.png", "c.png", "b.png"),
        ("c.png e.png b.png c.png a.png b.png", "b.png", "c.png"),
        ("a.png z.png c.png a.png", "z.png", "b.png"),
        ("a.png b.png", "b.png", "b (replaced).png"),
    ],
)
def test_labels_follow_renames(folder, moves, a, b):
    before = approve(folder, "a.png", "b.png")
    move(folder, *moves.split())
    dataset = opened(folder)
    assert (
        f"followed their files to: {min(a, b) if b in moves.split() else a}" in dataset.notices[0]
    )
    files = {path.relative_to(folder).as_posix() for path in folder.rglob("*.[pP][nN][gG]")}
    assert {item.path for item in dataset.items} == files | {b}
    assert heads(folder) == {a: before["a.png"], b: before["b.png"]}
    assert not opened(folder).notices


def test_a_name_may_change_its_unicode_form_even_if_the_file_was_never_read(folder, open_session):
    composed, apart = "é.png", unicodedata.normalize("NFD", "é.png")
    (folder / composed).write_bytes(b"not an image")
    session = open_session(folder)
    session.go_to(4)
    session.wait()
    session.skip()
    before = heads(folder)
    move(folder, composed, apart)
    assert heads(folder) == {apart: before[composed]}


def test_where_case_is_ignored_the_old_name_is_not_listed_beside_the_new(folder):
    before = approve(folder, "a.png")
    move(folder, "a.png", "A.png")
    (folder / "a.png").symlink_to("A.png")
    dataset = open_dataset(folder / "A.png")
    dataset.project.close()
    (folder / "a.png").unlink()
    assert dataset.items[0].status == "approved"
    assert heads(folder) == {"A.png": before["a.png"]}


def test_a_copy_gets_the_labels_only_when_the_original_goes(folder):
    before = approve(folder, "a.png")
    shutil.copy(folder / "a.png", folder / "copy.png")
    assert heads(folder) == before
    (folder / "a.png").unlink()
    assert heads(folder) == {"copy.png": before["a.png"]}


def test_copies_keep_their_own_labels(folder):
    shutil.copy(folder / "a.png", folder / "b.png")
    before = approve(folder, "a.png", "b.png")
    move(folder, "a.png", "y/a.png", "b.png", "x/b.png")
    assert heads(folder) == (after := {"y/a.png": before["a.png"], "x/b.png": before["b.png"]})
    (folder / "y/a.png").unlink()
    assert heads(folder) == after


def test_opening_a_part_finds_what_moved_into_it_and_takes_nothing_else(folder):
    before = approve(folder, "a.png", "b.png")
    move(folder, "a.png", "sub/a.png")
    shutil.copy(folder / "b.png", folder / "sub")
    assert heads(folder / "sub") == {"sub/a.png": before["a.png"]}


def test_replaced_and_missing_files_keep_their_labels_unused(
    folder, tmp_path, open_session, capsys
):
    before = approve(folder, "a.png", "b.png", "c.png")
    move(folder, "a.png", "../a", "b.png", "../b", "d.png", "a.png")
    for _ in range(2):
        assert main(["status", str(folder)]) == 0
        out, err = capsys.readouterr()
        assert "1 missing: b.png" in out
        assert "not exported until approved again: a.png" in err
    assert heads(folder) == before
    summary = export_labels(folder, tmp_path / "out")
    assert (summary.exported, set(summary.failures)) == (1, {"a.png", "b.png"})
    assert Tutor(folder / "labels.handshadow").teach(None) is None
    session = open_session(folder)
    assert session.image.file_has_changed
    assert "missing" in session.problems[session.items[1].id]
    move(folder, "../a", "y.png", "../b", "z.png")
    assert heads(folder) == dict(zip(("y.png", "z.png", "c.png"), before.values(), strict=True))


def test_a_file_that_was_replaced_and_approved_again_is_followed(folder):
    approve(folder, "a.png")
    move(folder, "d.png", "a.png")
    with (folder / "a.png").open("ab") as file:
        file.write(b"longer")
    dataset = open_dataset(folder)
    assert dataset.notices
    dataset.project.close()
    before = approve(folder, "a.png")
    move(folder, "a.png", "z.png")
    assert heads(folder) == {"z.png": before["a.png"]}


def test_work_on_a_file_replaced_by_one_of_another_size_stays_within_undo(
    folder, photos, open_session
):
    before = approve(folder, "a.png")["a.png"].annotation
    shutil.copy(photos / "1.png", folder / "a.png")
    session = open_session(folder)
    session.paint(dab(random.Random(0)))
    for _ in range(2):
        session.undo()
    assert heads(folder)["a.png"].annotation == before


def test_a_replaced_file_is_not_approved_unseen(folder, capsys):
    before = approve(folder, "a.png")
    move(folder, "b.png", "a.png")
    main(["approve", str(folder), "a.png"])
    assert heads(folder) == before


def test_videos_are_followed_with_their_tags(tmp_path):
    folder = write_clip(tmp_path / "clips", 8, "a.mp4").parent
    write_clip(folder, 5, "b.mp4", first=20)
    write_clip(folder, 6, "c.mp4", first=30)
    before = approve(folder, "a.mp4#7", "b.mp4#2")
    dataset = open_dataset(folder)
    with dataset.project as project:
        first, last = (item.id for item in dataset.items[-2:])
        project.tags.append([Tag(first, last, "wave", digest_of(folder / "c.mp4", 4))])
    move(folder, "a.mp4", "t", "b.mp4", "a.mp4", "t", "b.mp4", "c.mp4", "sub/d.mp4")
    assert heads(folder) == {"b.mp4#7": before["a.mp4#7"], "a.mp4#2": before["b.mp4#2"]}
    dataset = opened(folder)
    assert {name: len(clip.items) for name, clip in dataset.clips.items()} == {
        "a.mp4": 5,
        "b.mp4": 8,
        "sub/d.mp4": 6,
    }
    assert (dataset.items[-1].id, dataset.notices) == (last, [])
    write_clip(folder, 8, "b.mp4", first=9)
    assert "approved again: b.mp4" in opened(folder).notices[0]
    assert set(export_labels(folder, tmp_path / "out").failures) == {"b.mp4#7"}


def test_a_folder_of_frames_stays_a_clip_when_renamed_and_renumbered(tmp_path):
    folder = write_photos(tmp_path / "set", 2, first=500)
    write_photos(folder / "take", 80, ".bmp")
    open_dataset(folder, classes=(1, 2)).project.close()
    before = approve(folder / "take", clip=True)
    move(folder, "take", "walk")
    assert list(opened(folder).clips) == ["walk/"]
    for number in reversed(range(80)):
        move(folder / "walk", f"{number}.bmp", f"{number + 1}.bmp")
    assert heads(folder) == {f"walk/{n + 1}.bmp": before[f"take/{n}.bmp"] for n in range(80)}


def test_only_candidates_are_read(tmp_path, reads):
    folder = write_photos(tmp_path / "photos", 200, ".bmp")
    before = approve(folder, *(f"{number}.bmp" for number in range(100)))
    write_photos(folder, 5, ".bmp", first=200)
    assert (heads(folder), reads) == (before, [])
    (folder / "1.bmp").unlink()
    move(folder, "2.bmp", "two.bmp")
    assert heads(folder)["two.bmp"] == before["2.bmp"]
    opened(folder)
    assert reads == ["two.bmp"]
    copy = shutil.copytree(folder, tmp_path / "copy", copy_function=shutil.copy)
    assert heads(copy) == heads(folder)
    assert len(reads) < 30
    reads.clear()
    opened(copy)
    assert not reads


def test_a_project_kept_apart_follows_its_moved_folder(folder, tmp_path):
    (tmp_path / "apart").mkdir()
    file = tmp_path / "apart/mine.handshadow"
    before = approve(folder, project_file=file)
    other = write_photos(tmp_path / "other", 2)
    moved = folder.rename(tmp_path / "moved")
    for source, why in ((file, "which is missing"), (other, "not")):
        with pytest.raises(ProjectError, match=why):
            opened(source, file)
    assert heads(moved, file) == before == heads(file)


@pytest.mark.parametrize("seed", range(3))
def test_any_shuffling_of_names_ends_with_labels_on_their_files(folder, seed):
    chance, names = random.Random(seed), [f"{d}{n}.png" for d in ("", "x/") for n in "abcdef"]
    write_photos(folder, 2, ".png", first=9)
    before = approve(folder, "a.png", "b.png", "c.png", "9.png")
    for _ in range(25):
        for _ in range(chance.randint(1, 5)):
            there = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.png"))
            move(folder, chance.choice(there), chance.choice(sorted(set(names) - set(there))))
        if chance.random() < 0.4:
            opened(chance.choice(sorted(folder.rglob("*.png"))))
            continue
        after = heads(folder)
        assert set(after.values()) == set(before.values())
        assert all(digest_of(folder / n) == head.annotation.digest for n, head in after.items())
