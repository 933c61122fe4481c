import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import CancelledError
from contextlib import suppress

import psutil
import pytest

from napari_handshadow import remove_shadows, suggest_labels
from napari_handshadow.cli import main
from napari_handshadow.project import ProjectError
from napari_handshadow.workflow.batches import workers
from napari_handshadow.workflow.batches.workers import CRASHED, Workers


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def as_bytes(labels):
    return {path: array.tobytes() for path, array in labels.items()}


def test_a_task_that_kills_its_process_fails_alone():
    def work(number):
        return os._exit(1) if number == 5 else (number, os.getpid())

    results = dict(Workers(2).run(work, range(30), 30, lambda: None))
    assert results.pop(5) == CRASHED
    assert [number for number, _ in results.values()] == [*range(5), *range(6, 30)]
    assert os.getpid() not in {process for _, process in results.values()}


def test_no_process_outlives_a_killed_coordinator():
    script = (
        "import os; from napari_handshadow.workflow.batches.workers import Workers\n"
        "for _, id in Workers(2).run(lambda _: os.getpid(), range(99), 99, lambda: None):\n"
        "    print(id, flush=True); input()"
    )
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as coordinator:
        worker = psutil.Process(int(coordinator.stdout.readline()))
        coordinator.kill()
    with suppress(psutil.NoSuchProcess):
        for _ in range(600):
            if worker.status() == psutil.STATUS_ZOMBIE:
                return
            time.sleep(0.1)
        worker.kill()
        pytest.fail("the worker lives on")


def test_processes_give_what_one_core_gives(labelled_folder, stored_labels, tmp_path, monkeypatch):
    folder, _ = labelled_folder()
    (folder / "6.png").write_bytes(b"")
    copy = shutil.copytree(folder, tmp_path / "copy")
    monkeypatch.setattr(workers, "_WORTH_PROCESSES", 2)
    assert list(suggest_labels(folder, jobs=2).failures) == ["6.png"]
    assert suggest_labels(copy, jobs=1).stored == 3
    assert as_bytes(stored_labels(folder)) == as_bytes(stored_labels(copy))


@pytest.mark.parametrize(("stop", "resumed"), [(KeyboardInterrupt, 1), (CancelledError, 0)])
def test_removal_goes_on_after_an_interruption(photos, tmp_path, stop, resumed):
    def interrupt(done, _):
        if done == 2:
            raise stop

    out = tmp_path / "out"
    with pytest.raises(stop):
        remove_shadows(photos, out, jobs=1, progress=interrupt)
    assert not out.exists()
    shutil.copy(photos / "4.png", photos / "1.png")
    assert remove_shadows(photos, out).resumed == resumed
    remove_shadows(photos, tmp_path / "whole")
    assert contents(out) == contents(tmp_path / "whole")


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    scheduler = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, scheduler_kwargs=scheduler, **options
    ) as started:
        yield started


def test_a_cluster_loses_a_worker_and_no_image(cluster, labelled_folder, stored_labels, tmp_path):
    folder, _ = labelled_folder(count=30)
    (folder / "9.png").write_bytes(b"")
    copy, killed = shutil.copytree(folder, tmp_path / "copy"), []

    def kill_a_worker(done, _):
        if done >= 16 and not killed:
            busy = max(cluster.scheduler.workers.values(), key=lambda w: len(w.processing))
            killed.append(busy.address)
            os.kill(busy.pid, 9)

    address = cluster.scheduler_address
    summary = suggest_labels(folder, scheduler=address, progress=kill_a_worker)
    assert killed[0] not in cluster.scheduler.workers
    assert (summary.stored, list(summary.failures)) == (25, ["9.png"])
    suggest_labels(copy, jobs=1)
    assert as_bytes(stored_labels(folder)) == as_bytes(stored_labels(copy))


@pytest.mark.parametrize("words", [["export", "--format", "coco"], ["remove-shadow"]])
def test_a_cluster_writes_the_same_files(cluster, labelled_folder, tmp_path, words):
    folder, _ = labelled_folder(count=4)
    (folder / "1.png").write_bytes(b"")
    there, here = tmp_path / "there", tmp_path / "here"
    assert main([*words, str(folder), str(there), "--scheduler", cluster.scheduler_address]) == 1
    assert main([*words, str(folder), str(here), "--jobs", "1"]) == 1
    assert contents(there) == contents(here) != {}


def test_a_scheduler_that_goes_is_reported(cluster, labelled_folder, monkeypatch):
    folder, _ = labelled_folder(count=30, approved=0)
    address = cluster.scheduler_address
    monkeypatch.setattr("napari_handshadow.workflow.batches.cluster._CONNECT_SECONDS", 1)
    with pytest.raises(ProjectError, match="run it again"):
        suggest_labels(folder, scheduler=address, progress=lambda n, _: n == 12 and cluster.close())
    assert suggest_labels(folder, jobs=1).up_to_date > 0


def test_progress_counts_only_what_a_cancel_keeps(photos):
    def cancel_at_one(done, total):
        if done:
            raise CancelledError

    for number in range(12):
        shutil.copy(photos / "1.png", photos / f"copy-{number}.png")
    with pytest.raises(CancelledError):
        suggest_labels(photos, jobs=2, progress=cancel_at_one)
    assert suggest_labels(photos, jobs=1).up_to_date >= 1
