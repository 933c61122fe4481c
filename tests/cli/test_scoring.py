import csv
import shutil
from dataclasses import replace

import numpy as np
import PIL.Image
import pytest
from footage import scene, write_video

from napari_handshadow.cli import main
from napari_handshadow.project import Origin, Project, Revision
from napari_handshadow.workflow.learning import lessons
from napari_handshadow.workflow.scoring import evaluate, tune


@pytest.fixture
def scores(tmp_path):
    def run(folder, *words, status=0, table="groups"):
        out = tmp_path / "report"
        assert main(["evaluate", str(folder), *map(str, words), "--out", str(out)]) == status
        with (out / f"{table}.csv").open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    return run


def write_masks(folder, masks):
    folder.mkdir()
    for number, mask in enumerate(masks):
        PIL.Image.fromarray(mask.astype(np.uint8)).save(folder / f"{number}_mask.png")
    return folder


def test_masks_are_scored_by_group(labelled_folder, scores, tmp_path):
    folder, truths = labelled_folder(approved=8, disc=1)
    masks = [255 * (truth == 2) for truth in truths]
    masks[1][20:45] = 0
    masks[4][:12] = 255
    rows = {r["group"]: r for r in scores(folder, "--masks", write_masks(tmp_path / "m", masks))}
    assert {group: row["images"] for group, row in rows.items()} == {
        "all": "8",
        "shadowed": "6",
        "clean": "2",
    }
    assert float(rows["shadowed"]["sensitivity"]) == pytest.approx(11 / 12)
    assert float(rows["clean"]["specificity"]) == pytest.approx(15 / 16)
    assert float(rows["all"]["iou"]) == pytest.approx(6.5 / 8)
    assert rows["clean"]["sensitivity"] == ""
    assert PIL.Image.open(tmp_path / "report/worst.png").width > 1000


def test_class_ids_are_read_as_such_and_a_missing_mask_is_named(
    labelled_folder, scores, tmp_path, capsys
):
    folder, truths = labelled_folder(disc=1)
    rows = scores(folder, "--masks", write_masks(tmp_path / "m", truths[:3]), status=1)
    assert {float(row["iou"]) for row in rows} == {1}
    assert "3.png: It has no mask." in capsys.readouterr().err


def test_a_threshold_does_not_empty_masks_of_0_and_1(labelled_folder, scores, tmp_path):
    folder, truths = labelled_folder(disc=1)
    masks = write_masks(tmp_path / "m", [truth == 2 for truth in truths])
    assert {float(row["iou"]) for row in scores(folder, "--masks", masks, "--threshold", 0.5)} == {
        1
    }


def test_labels_that_began_from_the_scored_are_apart(labelled_folder, scores, tmp_path):
    folder, truths = labelled_folder(method="otsu")
    for method, began in (("otsu", "yes"), ("otsu-2d", "no")):
        assert {row["began_from_scored"] for row in scores(folder, "--method", method)} == {began}

    with Project(folder / "labels.handshadow") as project:
        head = project.revisions.head(next(i.id for i in project.items() if i.path == "1.png"))
        imported = replace(head.annotation, origin=Origin.IMPORT, approved_method=None)
        project.revisions.append([Revision(head.item, imported, head.uuid)])
    for name, shift, apart in (("same", 0, ["1.png"]), ("other", 3, [])):
        masks = write_masks(tmp_path / name, [np.roll(truth == 2, shift) for truth in truths])
        rows = scores(folder, "--masks", masks, table="images")
        assert [row["image"] for row in rows if row["began_from_scored"] == "yes"] == apart


def test_no_image_is_scored_by_a_model_that_saw_it(labelled_folder, scores, monkeypatch):
    folder, _ = labelled_folder(count=5, approved=5)
    copy = shutil.copytree(folder, folder.with_name("copy"))
    with Project(folder / "labels.handshadow") as project:
        lessons.start_from(project, copy)
    score, seen = evaluate.score, []

    def spy(job, candidate, **options):
        learned = candidate.recipe.learned
        seen.append((job.item.id in learned.items, learned.model.examples))
        return score(job, candidate, **options)

    monkeypatch.setattr(evaluate, "score", spy)
    learned = float(scores(folder)[0]["iou"])
    assert seen == [(False, 4)] * 5
    monkeypatch.setattr(evaluate, "score", score)
    assert learned > float(scores(folder, "--method", "network")[0]["iou"]) + 0.1


def test_sub_folders_are_groups_and_names_are_no_formulas(open_session, photos, scores):
    for name, place in (("1.png", "=cmd"), ("2.png", "손")):
        (photos / place).mkdir()
        (photos / name).rename(photos / place / name)
    session = open_session()
    for _ in range(4):
        session.wait()
        session.approve(session.image.mask)
    groups = {row["group"]: row["images"] for row in scores(photos, "--method", "otsu")}
    assert groups == {"all": "4", "shadowed": "4", "./": "2", "'=cmd/": "1", "손/": "1"}


def test_cross_validation_does_not_reward_luck():
    lucky = np.c_[np.full(5, 0.1), np.eye(5)]
    assert tune.cross_validated(lucky, np.arange(5)) == 0
    assert tune.cross_validated(np.c_[np.zeros(5), np.ones(5)], np.arange(5)) == 1


def test_tune_stores_the_best_and_suggestions_use_it(open_session, photos, monkeypatch, capsys):
    session = open_session(classes=(1, 4))
    session.set_method("skeleton")
    for _ in range(2):
        session.wait()
        session.approve(session.image.mask)

    def best_at_one_point(job, recipes, target):
        return [0.9 if each.choice == ("skeleton", 0.02, 0.4) else 0.5 for each in recipes]

    assert main(["tune", str(photos)]) == 0
    assert "Kept brightness bandwidth 0.005 and contour ratio 0.15" in capsys.readouterr().out
    monkeypatch.setattr(tune, "overlaps_of", best_at_one_point)
    assert main(["tune", str(photos)]) == 0
    arguments = open_session().image.prepared.recipe.arguments()
    assert (arguments["brightness_bandwidth"], arguments["contour_ratio"]) == (0.02, 0.4)


def test_a_method_is_scored_only_on_what_it_is_for(labelled_folder, scores, capsys):
    folder, _ = labelled_folder(count=2, approved=2)
    write_video(folder / "walk.mp4", (scene(number)[0] for number in range(12)))
    assert main(["suggest", str(folder)]) == 0
    assert main(["approve", str(folder), "walk.mp4#5"]) == 0
    photos, frames = {"0.png", "1.png"}, {"walk.mp4#5"}
    for method, scored in (("otsu", photos), ("average", frames), ("auto", photos | frames)):
        rows = scores(folder, "--method", method, table="images")
        assert {row["image"] for row in rows} == scored
    assert main(["tune", str(folder), "--method", "average"]) == 1
    assert "no settings to tune" in capsys.readouterr().err


def test_scores_are_the_same_on_one_core_and_paths_may_start_at_home(
    labelled_folder, scores, tmp_path, monkeypatch
):
    folder, truths = labelled_folder(count=3, approved=3)
    assert scores(folder, "--jobs", 1, table="images") == scores(folder, table="images")
    write_masks(tmp_path / "m", truths)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    assert main(["evaluate", f"~/{folder.name}", "--masks=~/m", "--out=~/scores"]) == 0
    assert (tmp_path / "scores/groups.csv").exists()
