"""A project that cannot be used gets one clear line, and stays byte for byte as it was."""

import os
import random
import shutil
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace

import pytest

from napari_handshadow.cli import commands, main
from napari_handshadow.project import Project, ProjectError, Revision, Status, integrity
from napari_handshadow.project.checks import stays_inside
from napari_handshadow.workflow.dataset import open_dataset
from tests.safety.damage import DAMAGES, full_disk, run_sql
from tests.safety.scenes import approve, dab, heads, write_clip, write_photos


@pytest.fixture
def file(tmp_path):
    approve(write_photos(tmp_path / "set", 3))
    return tmp_path / "set/labels.handshadow"


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def refusal(capsys, *words):
    assert main(list(map(str, words))) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "fault of ours" not in line
    return line


@pytest.mark.parametrize("name", DAMAGES)
def test_every_command_refuses_it(file, tmp_path, capsys, monkeypatch, name):
    monkeypatch.setattr(commands, "_has_display", lambda: True)
    damage, why = DAMAGES[name]
    damage(file)
    write_photos(source := file.parent, 1, first=7)  # which opening would add
    before, out = files(tmp_path), tmp_path / "out"
    for words in (
        [source],
        ["status", file],
        ["suggest", source],
        ["import", source, source],
        ["export", source, out],
        ["remove-shadow", source, out],
    ):
        line = refusal(capsys, *words)
        assert why in line and str(file) in line
    assert files(tmp_path) == before


@pytest.mark.parametrize("name", DAMAGES)
def test_a_colleagues_is_refused_too(file, tmp_path, capsys, name):
    theirs = shutil.copytree(file.parent, tmp_path / "theirs") / file.name
    DAMAGES[name][0](theirs)
    before = theirs.read_bytes(), heads(file)
    assert DAMAGES[name][1] in refusal(capsys, "merge", file, theirs)
    assert (theirs.read_bytes(), heads(file)) == before


@pytest.mark.parametrize("is_large", [False, True])
def test_flipped_bytes_give_an_error_or_the_same_pixels(file, monkeypatch, is_large):
    monkeypatch.setattr(integrity, "_CHECKED_WHOLE_BYTES", 0 if is_large else 10**9)
    good, chance, refused = file.read_bytes(), random.Random(0), 0
    pixels = {head.annotation.approved.unpack().tobytes() for head in heads(file).values()}
    used = [place for place, byte in enumerate(good) if byte]
    for _ in range(int(os.environ.get("FLIPS", 120))):
        data = bytearray(good)
        data[chance.choice(used)] ^= 1 << chance.randrange(8)
        file.write_bytes(data)
        try:
            dataset = open_dataset(file.parent)
        except ProjectError:
            refused += 1
            assert file.read_bytes() == data
            continue
        with suppress(ProjectError), dataset.project as project:
            for approval in project.revisions.approvals():
                head = project.revisions.head(approval.item)
                approved = head and head.annotation.approved
                if approved or not is_large:  # there an index may hide them
                    assert approved.unpack().tobytes() in pixels
    assert refused > 50


def test_damaged_pixels_stop_that_image_alone(file, tmp_path, capsys, open_session):
    run_sql(
        file, "UPDATE arrays SET data = (SELECT data FROM arrays WHERE rowid = 2) WHERE rowid = 1"
    )
    assert refusal(capsys, "export", file, tmp_path / "out").startswith("0.png: The stored labels")
    assert len(list((tmp_path / "out/labels").iterdir())) == 2
    session = open_session(file)
    assert "damaged" in session.image.problem
    session.skip()
    session.wait()
    assert session.image.annotation.approved
    assert run_sql(file, "SELECT count(*) FROM revisions") == [(3,)]


def test_what_a_database_browser_does_is_harmless(file):
    before = heads(file)
    for statement in ("ANALYZE", "VACUUM", "PRAGMA journal_mode = WAL"):
        run_sql(file, statement)
        assert heads(file) == before


@pytest.mark.parametrize("name", ["a..b.png", "..a/b..png", "12:30.png", "a\\b.png", "é/.../x.png"])
def test_odd_names_are_not_taken_for_ways_out(name):
    assert stays_inside(name)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such names")
def test_a_file_named_like_a_way_out_does_not_lock_the_project(file):
    shutil.copy(file.with_name("0.png"), file.with_name("a\\..\\b.png"))
    for _ in range(2):
        dataset = open_dataset(file)
        dataset.project.close()
        assert len(dataset.items) == 3 and "lead out" in dataset.notices[0]


@pytest.mark.parametrize("kind", ["photos", "clip"])
def test_on_a_full_disk_commands_say_so_and_change_nothing(tmp_path, capsys, open_session, kind):
    source = (
        write_clip(tmp_path / "set", 6) if kind == "clip" else write_photos(tmp_path / "set", 3)
    )
    approve(source, "0.png", "walk.mp4#0")
    open_session(source).close()  # the engine is loaded while there is room
    out = tmp_path / "out"
    assert main(["export", str(source), str(out)]) == 0
    new = write_photos(tmp_path / "new", 1)
    before = files(tmp_path)
    capsys.readouterr()
    for room in (0, 700):
        for words in (
            ["suggest", source],
            ["suggest", new],
            ["export", source, out, "--format", "coco"],
            ["export", source, out, "--format", "overlay" if kind == "clip" else "tiff"],
            ["remove-shadow", source, out, "--approved-only"],
        ):
            with full_disk(room):
                line = refusal(capsys, *words, "--jobs", "1")
            assert "full" in line or "too large" in line
            assert {p: d for p, d in files(tmp_path).items() if "partial" not in str(p)} == before
    assert main(["export", str(source), str(out), "--format", "coco"]) == 0


@pytest.mark.parametrize("share", [0, 0.1, 0.5, 1])
def test_edits_wait_for_room_and_the_file_stays_as_it_was(file, open_session, share):
    session, chance = open_session(file), random.Random(0)
    with full_disk(round(share * file.stat().st_size)):
        while not session.history.failure:
            before = file.read_bytes()
            session.paint(dab(chance))
        session.paint(dab(chance))
        assert "full" in str(session.history.failure)
    with Project(file, check=True):
        assert file.read_bytes() == before
    session.history.save_or_raise()
    assert heads(file)["0.png"] == session.image.head


def test_in_a_read_only_folder_the_work_goes_on_elsewhere(file, tmp_path, user_data):
    run = [sys.executable, "-m", "napari_handshadow.cli"]
    if os.name == "nt" or (os.geteuid() == 0 and not shutil.which("setpriv")):
        pytest.skip("permissions would not hold")
    if os.geteuid() == 0:  # without root's right to write anywhere
        run = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override", *run]
    source = write_photos(file.parent, 1, first=7)
    before = files(source)
    source.chmod(0o555)
    try:
        status, export = (
            subprocess.run([*run, *words], capture_output=True, text=True)
            for words in (["status", source], ["export", source, source / "out"])
        )
    finally:
        source.chmod(0o755)
    assert "4 images" in status.stdout and str(user_data) in status.stderr
    assert export.returncode == 1 and "Permission denied" in export.stderr.splitlines()[-1]
    assert files(source) == before


def test_work_that_was_done_apart_is_not_forgotten(file, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(os, "access", lambda path, mode: path != file)
        approve(file.parent, "0.png")
        dataset = open_dataset(file.parent)
        dataset.project.close()
    os.utime(file, (2**32, 2**32))  # as when a colleague who may write there has gone on
    with (again := open_dataset(file.parent)).project:
        assert str(dataset.project.path) in " ".join(again.notices)


def test_even_a_fault_of_ours_is_one_line(file, capsys, monkeypatch):
    monkeypatch.setattr(commands.reviewing, "status", lambda arguments: {}["a\nb"])
    assert main(["status", str(file)]) == 1
    assert len(capsys.readouterr().err.splitlines()) == 1


@pytest.fixture
def unchecked(file, monkeypatch):
    """As the older part of a large project, which opening passes over."""
    monkeypatch.setattr(integrity, "_CHECKED_WHOLE_BYTES", 0)
    monkeypatch.setattr(integrity, "_NEWEST_ROWS", 0)
    return file


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM arrays WHERE rowid = 1",
        "UPDATE arrays SET height = 'tall' WHERE rowid = 1",
        "DELETE FROM revision_arrays WHERE revision = 1",
        "DELETE FROM revisions WHERE id = 1",
        "UPDATE revisions SET origin = 'dream' WHERE id = 1",
        "UPDATE revisions SET status = 'done' WHERE id = 1",
        "UPDATE revisions SET details = '{' WHERE id = 1",
        "UPDATE revisions SET details = json_set(details, '$.classes[1]', 999) WHERE id = 1",
    ],
)
def test_damage_that_opening_missed_is_named_when_met(unchecked, tmp_path, capsys, statement):
    theirs = shutil.copy(unchecked, tmp_path / "theirs.handshadow")
    run_sql(unchecked, statement)
    before = unchecked.read_bytes()
    for words in (["export", tmp_path / "out"], ["merge", theirs], ["approve", "0.png"]):
        assert "damaged" in refusal(capsys, words[0], unchecked, *words[1:])
    main(["status", str(unchecked)])
    assert "fault of ours" not in capsys.readouterr().err
    assert unchecked.read_bytes() == before


def test_new_work_neither_shares_nor_removes_damaged_pixels(unchecked):
    whole = heads(unchecked)["0.png"].annotation
    run_sql(unchecked, "UPDATE arrays SET data = x'00' WHERE rowid = 1")
    run_sql(unchecked, "DELETE FROM revision_arrays WHERE revision = 2")
    with Project(unchecked) as project:
        for state in (replace(whole, status=Status.EDITED), whole):
            project.revisions.append([Revision(3, state, project.revisions.head(3).uuid)])
        project.revisions.compact([3], keep=0)
        assert project.revisions.head(3).annotation == whole
    assert run_sql(unchecked, "SELECT count(*) FROM arrays") == [(3,)]


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
def test_a_link_that_loops_is_named_or_passed_over(file, capsys):
    (loop := file.with_name("loop")).symlink_to("loop")
    for words in (
        ["export", file, loop],
        ["remove-shadow", file, loop, "--approved-only"],
        ["evaluate", file, "--out", loop],
        ["import", file, loop],
        ["merge", file, loop],
        ["status", loop],
        ["suggest", file.parent, "--project", loop],
    ):
        assert str(loop) in refusal(capsys, *words)
    assert len(heads(file.parent)) == 3
