"""Writing a dataset's labels out as a training set."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath

from ...formats import KEYPOINT_WRITERS, WRITERS, Destination, ExportError, unique_names
from ...formats.layouts.keypoints import KeypointWriter
from ...formats.matching.frames import as_file
from ...formats.splits.clips import spread_clips
from ...formats.splits.dealing import Member, checked_shares, clip_of, deal, leaders_of
from ...formats.splits.groups import groups_of
from ...formats.writing.contact_sheet import MOST_TILES
from ...formats.writing.training_set import TrainingSet
from ...formats.writing.writer import SPLITS
from ...project import Concern, Item, Project, Status
from ...project.location import full_path
from ..batches.batch import Batch, Progress, images, no_progress
from ..batches.suggesting import heavy, store_frames_suggestions
from ..batches.workers import Workers
from ..dataset import AnyPath, Dataset
from ..gestures.export import blurred_among
from ..labelling import Recipe
from ..learning.lessons import Learned
from ..wording import with_reasons
from .choice import Chosen, choose
from .work import ExportJob, Order, render

DEFAULT_SPLIT = (80, 10, 10)


@dataclass
class Summary:
    folder: Path
    exported: int = 0
    #: Among the exported: those never approved, those edited since their approval, and those
    #: that an interrupted export had finished.
    unapproved: int = 0
    edited_since: int = 0
    resumed: int = 0
    #: How many images each split has.
    splits: dict[str, int] = field(default_factory=dict)
    #: For polygons: the mean and the least IoU with the labels.
    overlap: dict[str, float] | None = None
    #: How many images were left out, by the reason.
    left_out: Counter[str] = field(default_factory=Counter)
    failures: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        splits = ", ".join(f"{count} {split}" for split, count in self.splits.items())
        first = f"Exported {images(self.exported)} to {self.folder} ({splits})."
        return " ".join([first, *self.remarks()])

    def remarks(self) -> list[str]:
        reasons = dict(sorted(self.left_out.items())) | {"failed": len(self.failures)}
        why = ", ".join(f"{count} {reason}" for reason, count in reasons.items() if count)
        remarks = [f"Left out: {why}." if why else "None was left out."]
        if self.unapproved:
            remarks.append(f"Included {images(self.unapproved)} that nobody has approved.")
        if self.edited_since:
            edited = images(self.edited_since)
            remarks.append(f"For {edited} edited since approval, the approved labels were used.")
        if self.resumed:
            remarks.append(f"Went on from {images(self.resumed)} of an interrupted export.")
        if self.overlap:
            kept = "The polygons keep an overlap (IoU) of {mean:.4f}, and at least {least:.4f}."
            remarks.append(kept.format_map(self.overlap))
        return remarks + self.notes


def export(
    dataset: Dataset,
    folder: Path,
    format: str = "png",
    *,
    unapproved: bool = False,
    split: Sequence[float] = DEFAULT_SPLIT,
    seed: int = 0,
    group_by: AnyPath | None = None,
    classes: Collection[str] | None = None,
    shadow_free: bool = True,
    blurred: bool = True,
    learned: Learned | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> Summary:
    """Export the approved images and, with ``unapproved``, all others that were not skipped.

    It may run on any thread. To cancel it, raise `concurrent.futures.CancelledError` from
    ``progress``. After any other interruption the next call goes on from there. Either way
    ``folder`` stays as it was.

    Parameters
    ----------
    split
        The shares of train, validation and test.
    group_by
        What stays in one split: ``"folder"``, a CSV file of images and groups, or a regular
        expression that finds the group in an image's path.
    classes
        The names of the classes to export, in place of all.
    shadow_free
        Whether ``istd`` gets computed shadow-free images.
    blurred
        Whether to take the frames of clips in which a hand is blurred by its motion.
    jobs, scheduler
        How many cores to use, or the address of a dask scheduler to use instead.
    """
    writers = WRITERS | KEYPOINT_WRITERS
    if format not in writers:
        raise ExportError(f"The formats are {', '.join(writers)}, not {format}.")
    summary, shares = Summary(full_path(folder)), checked_shares(split)
    if dataset.source.is_relative_to(summary.folder):
        raise ExportError(f"{summary.folder} holds the photos. Choose a new or empty folder.")
    with Project(dataset.project.path) as project:
        batch = Batch(project, progress, summary.failures, Workers(jobs, scheduler))
        chosen = choose(project, dataset.items, writers[format], unapproved, classes)
        summary.left_out, summary.notes = chosen.left_out, chosen.notes
        if not blurred:
            smeared = blurred_among(dataset, chosen.items, progress)
            summary.left_out.update("blurred" for item in chosen.items if item.id in smeared)
            chosen.items = [item for item in chosen.items if item.id not in smeared]
        _require(chosen.items, summary)
        groups = _groups(dataset, chosen, group_by, by_folder=format == "cdnet")
        order = Order(
            writers[format]([known for known in chosen.classes if known.id in chosen.written]),
            tuple(known.id for known in chosen.classes),
            project.settings,
            Recipe.of(project, learned),
            shadow_free and format == "istd",
        )
        with Destination(summary.folder) as destination:
            training_set = TrainingSet(destination, order.writer)
            if unapproved:
                failed = store_frames_suggestions(project, dataset, chosen.items, progress)
                chosen.items = [item for item in chosen.items if item.name not in failed]
                summary.failures |= failed
                _require(chosen.items, summary)
            work = _jobs(dataset, batch, chosen)
            keys = _render_all(work, order, training_set, summary, batch, _heavy(chosen, order))
            _require(keys, summary)
            splits = _dealt(keys, chosen, groups, training_set, shares, seed, may_cut=not group_by)
            summary.notes += _about_cuts(chosen.items, keys, splits)
            about = {
                "format": format,
                "split": {"shares": shares, "seed": seed},
                "classes": [
                    {"id": c.id, "uuid": c.uuid, "name": c.name, "colour": c.colour}
                    | {"written": c.id in chosen.written}
                    for c in chosen.classes
                ],
            }
            count = len(chosen.items)
            statistics = training_set.finish(splits, about, lambda: progress(count, count))
        if contested := keys.keys() & project.findings.flagged(Concern.CONFLICT).keys():
            summary.notes.append(
                f"For {images(len(contested))} in conflict with a colleague's, yours were used."
            )
    summary.exported, summary.overlap = len(keys), statistics.get("overlap")
    for name, share in zip(SPLITS, shares, strict=True):
        if share:
            summary.splits[name] = statistics[name]["images"]
    if empty := [name for name, count in summary.splits.items() if not count]:
        summary.notes.append(
            f"No image fell to {' or '.join(empty)}. With few images or groups, "
            "try another seed or other shares."
        )
    return summary


def image_names(dataset: Dataset) -> list[str]:
    """Flat names that keep apart ``a/0.jpg`` and ``b/0.jpg``, or ``x.jpg`` and ``x.png``."""
    shared = dataset.shared_folder
    paths = [as_file(item.name).removeprefix(shared).rpartition(".") for item in dataset.items]
    stems = ["__".join(PurePosixPath(stem).parts) for stem, _, _ in paths]
    uses = Counter(stem.casefold() for stem in stems)

    def name(stem: str, extension: str) -> str:
        if uses[stem.casefold()] > 1:
            stem = f"{stem}_{extension}"
        # "a.k" would sort after "a.jpg" but before "a.png", and loaders pair by position.
        if any(stem[:at].casefold() in uses for at, sign in enumerate(stem) if sign == "."):
            stem = stem.replace(".", "_")
        return re.sub("^#", "_", stem)  # a comment, in a list of names

    return unique_names([name(s, path[2]) for s, path in zip(stems, paths, strict=True)])


def _require(something: Collection[object], summary: Summary) -> None:
    if not something:
        sentence = " ".join(["Nothing to export.", *summary.remarks()])
        raise ExportError(with_reasons(sentence, summary.failures))


def _groups(
    dataset: Dataset, chosen: Chosen, rule: AnyPath | None, by_folder: bool
) -> dict[int, tuple[str, ...]]:
    paths, everything = ([i.path for i in items] for items in (chosen.items, dataset.items))
    ties = [groups_of(paths, str(rule), list(dict.fromkeys(everything)))] if rule else []
    if by_folder:
        folders = groups_of(paths, "folder", everything)
        ties.append([None if i.clip else f for i, f in zip(chosen.items, folders, strict=True)])
    ties.append([item.clip or clip_of(item.path) for item in chosen.items])
    return {
        item.id: tuple(filter(None, groups))
        for item, *groups in zip(chosen.items, *ties, strict=True)
    }


def _jobs(dataset: Dataset, batch: Batch, chosen: Chosen) -> Iterator[ExportJob]:
    names = image_names(dataset)
    name_of = {item.id: name for item, name in zip(dataset.items, names, strict=True)}
    count = len(chosen.items)
    pictured = {chosen.items[n * count // MOST_TILES].id for n in range(MOST_TILES)}
    for job in batch.jobs(chosen.items):
        id = job.item.id
        facts = name_of[id], chosen.origin(id), id in pictured, dataset.place_in_clip(job.item)
        yield ExportJob(job.item, job.path, job.head, *facts)


def _render_all(
    jobs: Iterator[ExportJob],
    order: Order,
    training_set: TrainingSet,
    summary: Summary,
    batch: Batch,
    heavy: int,
) -> dict[int, str]:
    """The key of each item that is ready."""
    keys, ready = {}, set()

    def count_in(job: ExportJob) -> None:
        ready.add(job.item.id)
        is_approved = job.annotation.approved is not None
        if isinstance(order.writer, KeypointWriter):
            is_approved = job.annotation.approved_poses is not None
        summary.unapproved += not is_approved
        summary.edited_since += is_approved and job.annotation.status != Status.APPROVED

    def is_due(job: ExportJob) -> bool:
        key = keys[job.item.id] = _key(job, order)
        if was_there := training_set.has(key):
            summary.resumed += 1
            count_in(job)
        return not was_there

    for job, image in batch.run(partial(render, order=order), filter(is_due, jobs), heavy):
        training_set.put(keys[job.item.id], image)
        count_in(job)
    return {id: key for id, key in keys.items() if id in ready}


def _heavy(chosen: Chosen, order: Order) -> int:
    """How many need more than decoding and encoding, for which threads do."""
    new = sum(item.status == Status.NEW and not item.clip for item in chosen.items)
    return heavy(order.recipe, len(chosen.items) if order.shadow_free else new)


def _key(job: ExportJob, order: Order) -> str:
    return job.key(job.name, job.is_pictured, job.place, order.key(job))


def _dealt(
    keys: dict[int, str],
    chosen: Chosen,
    groups: dict[int, tuple[str, ...]],
    training_set: TrainingSet,
    shares: Sequence[float],
    seed: int,
    *,
    may_cut: bool,
) -> dict[str, str]:
    """Splits by key. Those approved first lead, so a copy that comes later moves nothing."""
    by_age = sorted(keys, key=lambda id: (chosen.first_approval(id) or math.inf, id))
    clips, members = {item.id: item.clip for item in chosen.items}, []
    for id in by_age:
        entry, likeness = training_set.receipt(keys[id])
        # Clips from one fixed camera have frames that look like copies of each other.
        members.append(Member(entry.digest, b"" if clips[id] else likeness, groups[id]))
    splits = dict(zip(by_age, deal(members, shares, seed), strict=True))
    in_order = [splits[id] for id in keys]
    if may_cut and any(clips.values()):
        leaders = dict(zip(by_age, leaders_of(members), strict=True))
        units = [leaders[id] for id in keys]
        in_order = spread_clips(in_order, units, [clips[id] for id in keys], shares)
    return dict(zip(keys.values(), in_order, strict=True))


def _about_cuts(items: list[Item], keys: dict[int, str], splits: dict[str, str]) -> list[str]:
    parts = {(item.clip, splits[keys[item.id]]) for item in items if item.clip and item.id in keys}
    if len(parts) == len({clip for clip, _ in parts}):
        return []
    return [
        "There are too few clips to keep each in one split, so one was cut into ranges of time."
        " Scores on them will flatter a model: --split 100,0,0 keeps it whole."
    ]
