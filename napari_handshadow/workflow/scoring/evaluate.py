"""Scoring every approved image, never by a model that learned from it."""

import posixpath
import threading
from collections.abc import Generator, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from ...labels import PENUMBRA, SHADOW
from ...metrics import Agreement
from ...project import Item, Project
from ..batches.batch import Batch, Job, Progress, no_progress, part_of
from ..batches.workers import ALL_CORES, Workers
from ..clips.model import Models
from ..clips.model import methods as clip_methods
from ..dataset import Dataset
from ..labelling import Recipe
from ..learning.lessons import Learned, Tutor
from .candidates import ByMasks, ByMethod, photo_methods
from .sheet import error_picture
from .truth import Target, Truth, approved_items, folds_of, targets_of

WORST_CASES = 12
#: Without anything learned, auto is the network.
_KIN = {"auto", "network"}

#: Items, each with its photo's digest.
_Approved = list[tuple[Item, str]]


@dataclass(frozen=True)
class Case:
    """One image's scores."""

    path: str
    #: "shadowed" or "clean", by its labels; None if they do not vouch for shadows.
    light: str | None
    folder: str
    #: Whether its labels began from what is being scored, and so agree with it too well.
    flatters: bool
    scores: dict[Target, Agreement]

    @property
    def weakest(self) -> Target:
        """Of the whole classes: a thin penumbra would always be the worst."""
        parts = ((SHADOW,), (PENUMBRA,))
        return min(self.scores, key=lambda target: (target.ids in parts, self.scores[target].iou))


@dataclass
class Evaluation:
    title: str
    targets: list[Target]
    cases: list[Case] = field(default_factory=list)
    #: The worst first, each with a picture of its errors.
    worst: list[tuple[Case, np.ndarray]] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)

    def add(self, case: Case, picture: np.ndarray) -> None:
        self.cases.append(case)
        self.worst.append((case, picture))
        self.worst.sort(key=lambda pair: (pair[0].scores[pair[0].weakest].iou, pair[0].path))
        del self.worst[WORST_CASES:]


def evaluate_method(
    dataset: Dataset,
    method: str,
    deep: str | None = None,
    progress: Progress = no_progress,
    workers: Workers = ALL_CORES,
) -> Evaluation:
    """On the photos, the frames or both, whichever ``method`` is for.

    For auto, each image is scored by a model taught without the fold that it is in.
    """
    project = dataset.project
    is_for_photos = method in photo_methods(project)
    is_for_frames = bool(dataset.clips) and method in clip_methods()
    suited = [item for item in dataset.items if (is_for_frames if item.clip else is_for_photos)]
    approved = approved_items(replace(dataset, items=suited))
    folds = _folds(approved) if method == "auto" or is_for_frames else [approved]
    lessons = _taught(project, deep, folds, is_ahead=workers.jobs != 1)
    models = lessons if method == "auto" and dataset.photos else [None] * len(folds)
    if is_for_frames:  # a clip's model cannot be shared out
        workers = Workers(jobs=1)

    recipe = Recipe.of(project)
    recipe = replace(recipe, choice=(method, *recipe.choice[1:]))
    title = "auto, cross-validated" if method == "auto" else method
    evaluation, done = Evaluation(title, targets_of(project)), 0
    with closing(lessons):
        for fold, learned in zip(folds, models, strict=True):
            items = [item for item, _ in fold]
            unseen = {item.id for item in items}
            of_clips = (
                Models(project.path, dataset.clips, unseen, method) if is_for_frames else None
            )
            candidate = ByMethod(replace(recipe, learned=learned), of_clips)
            part = part_of(progress, done, len(approved))
            batch = Batch(project, part, evaluation.failures, workers)
            for job, case, picture, _ in _cases(dataset, items, candidate, evaluation, batch):
                began = (job.annotation.approved_method or "").removeprefix("clip:")
                flatters = began == method or {began, method} <= _KIN
                evaluation.add(replace(case, flatters=flatters), picture)
            done += len(fold)
    order = {item.name: place for place, (item, _) in enumerate(approved)}
    evaluation.cases.sort(key=lambda case: order[case.path])
    return evaluation


def _folds(approved: _Approved) -> list[_Approved]:
    numbers = folds_of([digest for _, digest in approved])
    return [
        [pair for pair, its in zip(approved, numbers, strict=True) if its == number]
        for number in sorted(set(numbers))
    ]


def _taught(
    project: Project, deep: str | None, folds: list[_Approved], *, is_ahead: bool
) -> Generator[Learned | None, None, None]:
    """A model without each fold. If ``is_ahead``, the next learns while one is being scored."""
    tutor, has_ended = Tutor(project.path), threading.Event()

    def check(done: int, total: int) -> None:
        if has_ended.is_set():
            raise CancelledError

    def teach(fold: _Approved) -> Learned | None:
        return tutor.teach(deep, without={digest for _, digest in fold}, progress=check)

    with ThreadPoolExecutor(1) as thread:
        try:
            yield from thread.map(teach, folds) if is_ahead else map(teach, folds)
        finally:
            has_ended.set()


def evaluate_masks(
    dataset: Dataset, masks: ByMasks, progress: Progress = no_progress, workers: Workers = ALL_CORES
) -> Evaluation:
    """Two-valued masks are scored for their foreground class alone."""
    project = dataset.project
    targets = targets_of(project)
    if not masks.legend.classes:
        targets = [next(target for target in targets if target.ids[0] == masks.legend.foreground)]
    evaluation = Evaluation(f"the masks in {masks.folder}", targets)
    items = [item for item, _ in approved_items(dataset)]
    batch = Batch(project, progress, evaluation.failures, workers)
    began_imported, alike = set(), []
    for job, case, picture, found in _cases(dataset, items, masks, evaluation, batch):
        evaluation.add(case, picture)
        if (imported := _imported(project, job)) is not None:
            began_imported.add(case.path)
            ours, theirs = (np.isin(labels, targets[0].ids) for labels in (imported, found))
            if ours.any() or theirs.any():
                alike.append(np.array_equal(ours, theirs))
    if 2 * sum(alike) > len(alike):  # these very masks were imported, and then corrected
        evaluation.cases = [replace(c, flatters=c.path in began_imported) for c in evaluation.cases]
    return evaluation


def _cases(
    dataset: Dataset,
    items: list[Item],
    candidate: ByMethod | ByMasks,
    evaluation: Evaluation,
    batch: Batch,
) -> Iterator[tuple[Job, Case, np.ndarray, np.ndarray]]:
    work = partial(
        score,
        candidate=candidate,
        classes=dataset.project.labelled,
        targets=evaluation.targets,
        shared_folder=dataset.shared_folder,
    )
    for job, result in batch.run(work, batch.jobs(items)):
        if result:
            yield job, *result


def score(
    job: Job,
    candidate: ByMethod | ByMasks,
    classes: tuple[int, ...],
    targets: list[Target],
    shared_folder: str,
) -> tuple[Case, np.ndarray, np.ndarray] | None:
    """The case, its picture and the labels found. None if its labels vouch for no target."""
    truth = Truth.of(job.annotation, classes)
    image = job.photo().pixels
    found = candidate(job, image)
    if not (truth.labels.any() and (scores := truth.scores(found, targets))):
        return None
    light = None
    if SHADOW in truth.vouched:
        light = "shadowed" if np.isin(truth.labels, (SHADOW, PENUMBRA)).any() else "clean"
    folder = posixpath.dirname(job.item.path.removeprefix(shared_folder))
    case = Case(job.item.name, light, folder, False, scores)
    return case, error_picture(image, found, truth.labels, case.weakest.ids), found


def _imported(project: Project, job: Job) -> np.ndarray | None:
    imported = project.revisions.imported(job.item.id)
    start = imported and imported.annotation.start
    return start.unpack() if start and job.annotation.approved_method is None else None
