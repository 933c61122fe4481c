"""Taking in a colleague's work on the same photos."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path, PurePosixPath

import cv2
import numpy as np

from ...labels import IGNORE, IGNORE_PIN, LIT
from ...media import UnreadableImage, digest_of
from ...metrics import Agreement, agreement, combined
from ...project import (
    Annotation,
    Concern,
    DamagedLabels,
    Finding,
    Item,
    Packed,
    Project,
    ProjectError,
    Revision,
    Status,
    Version,
    matching_ids,
)
from .. import labelling
from ..batches.batch import Batch, Job, Progress, images, no_progress
from ..dataset import Dataset
from ..gestures.merging import merge_tags
from ..learning.lessons import adopt_classes, project_at
from ..wording import with_counts

#: The least score of a conflict, as 0 would mean none.
_SLIGHT = 1e-6


@dataclass
class Merged:
    #: Images that only the colleague had worked on, or had taken further.
    taken: int = 0
    conflicts: int = 0
    #: Images on which both came to the same result, and those that brought nothing new.
    same: int = 0
    known: int = 0
    #: By class name, over the images that both approved on their own: how many, and how alike.
    agreement: dict[str, tuple[int, Agreement]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        remarks = {
            "in conflict: yours stay in use until you choose": self.conflicts,
            "the same as yours": self.same,
            "with nothing new": self.known,
            "not merged": len(self.failures),
        }
        first = with_counts(f"Took their work on {images(self.taken)}.", remarks)
        lines = [" ".join([first, *self.notes])]
        lines += [
            f"{name}: IoU {found.iou:.3f}, boundary F {found.boundary_f:.3f} on {images(count)}"
            for name, (count, found) in self.agreement.items()
        ]
        return "\n".join(lines)


def merge(dataset: Dataset, other: Path, progress: Progress = no_progress) -> Merged:
    """``other`` is only read, and its photos are not needed. It may run on any thread.

    Each image is saved as it is done. Merging again does only what is new.
    """
    path = project_at(other)
    if path == dataset.project.path:
        raise ProjectError("That is this project. Choose your colleague's.")
    with Project(dataset.project.path) as ours, Project(path) as theirs:
        merger = _Merger(dataset, ours, theirs)
        batch = Batch(theirs, progress, merger.summary.failures)
        jobs = batch.jobs([item for item in theirs.items() if item.status != Status.NEW])
        for job in jobs:
            if not job.annotation.is_untouched:
                merger.take(job)
        merger.summary.notes += merge_tags(dataset, ours, theirs, merger.our_item)
        return merger.finish()


class _Merger:
    def __init__(self, dataset: Dataset, ours: Project, theirs: Project) -> None:
        self.summary = Merged()
        self._dataset, self._ours, self._theirs = dataset, ours, theirs
        self._by_path = {(item.path, item.frame): item for item in dataset.items}
        self._by_size: dict[tuple[int, int], list[Item]] = defaultdict(list)
        for item in dataset.items:
            with suppress(OSError):
                self._by_size[dataset.path_of(item).stat().st_size, item.frame].append(item)
        self._sizes = theirs.sizes()
        self._digest = cache(_digest)
        self._parts: dict[int, list[Agreement]] = defaultdict(list)
        self._table: np.ndarray | None = None

    def take(self, job: Job) -> None:
        assert job.head
        item = self.our_item(job.item, job.annotation.digest)
        version = self._theirs.versions.get(job.head.uuid)
        if item is None or version is None:
            self.summary.failures[job.item.name] = "None of your photos is the same file as theirs."
            return
        table = self._table = self._match_classes() if self._table is None else self._table
        try:
            revision = replace(job.head, annotation=_translated(job.annotation, table))
            with self._ours.transaction():
                self._settle(item, replace(version, revision=revision))
        except DamagedLabels as error:
            self.summary.failures[job.item.name] = str(error)

    def finish(self) -> Merged:
        for known in self._ours.classes:
            if parts := self._parts[known.id]:
                self.summary.agreement[known.name] = len(parts), combined(parts)
        return self.summary

    def _match_classes(self) -> np.ndarray:
        """Not before the first photo matches, so that the wrong file changes nothing."""
        ours, theirs = self._ours, self._theirs
        if note := adopt_classes(ours, theirs.classes):
            self.summary.notes.append(note)
        ids, uuids = matching_ids(theirs.classes, ours.classes), {c.uuid for c in ours.classes}
        if named := [c.name for c in theirs.classes if c.uuid not in uuids]:
            self.summary.notes.append(f"Matched by name alone: {', '.join(named)}.")
        table = np.full(256, IGNORE, np.uint8)
        table[[*ids, IGNORE_PIN]] = [*ids.values(), IGNORE_PIN]
        return table

    def our_item(self, their: Item, digest: str | None) -> Item | None:
        """The same file: at the same path or, failing that, wherever its path is most alike."""
        at_path = self._by_path.get((their.path, their.frame))
        if at_path and digest in (
            None,
            self._digest(self._dataset.path_of(at_path), at_path.frame),
        ):
            return at_path
        backwards = PurePosixPath(their.path).parts[::-1]
        copies = [
            item
            for item in self._by_size.get((self._sizes[their.path], their.frame), ())
            if self._digest(self._dataset.path_of(item), item.frame) == digest
        ]
        return max(
            copies,
            key=lambda item: [
                a == b
                for a, b in zip(PurePosixPath(item.path).parts[::-1], backwards, strict=False)
            ],
            default=None,
        )

    def _settle(self, item: Item, version: Version) -> None:
        ours, summary, state = self._ours, self.summary, version.revision.annotation
        head, met = ours.revisions.head(item.id), ours.versions.get(version.revision.uuid)
        mine = head.annotation if head else Annotation()
        shared = self._theirs.versions.get(head.uuid) if head else None
        they_went_on = shared is not None and not shared.is_set_aside
        we_went_on = met is not None and not met.is_set_aside
        difference = None if they_went_on or we_went_on else self._compare(mine, state)
        revision = Revision(item.id, state, uuid=version.revision.uuid)
        if met:
            summary.known += 1
        elif they_went_on or _gives_way(head, state):
            if head is None:  # for Undo to return to
                ours.revisions.append([head := Revision(item.id, mine)])
            revision = replace(revision, parent=head.uuid, undo=head.uuid)
            ours.versions.take_in(replace(version, revision=revision))
            summary.taken += 1
        elif _work(mine) == _work(state):
            ours.versions.take_in(replace(version, revision=revision), agreed=True)
            summary.same += 1
        else:
            ours.versions.take_in(replace(version, revision=revision, is_set_aside=True))
            if state.status == Status.SUGGESTED:  # an import that nobody has checked
                summary.known += 1
                return
            score, area = difference or (1.0, None)
            judge = version.author
            ours.findings.note(
                Finding(item.id, Concern.CONFLICT, revision.uuid, score, judge, area)
            )
            summary.conflicts += 1

    def _compare(self, mine: Annotation, theirs: Annotation) -> tuple[float, Packed] | None:
        """Two approvals: the worst class's shortfall from an IoU of 1, and where they differ."""
        if not (mine.approved and theirs.approved and mine.approved.shape == theirs.approved.shape):
            return None
        classes = labelling.vouched(theirs, mine.approved_classes)
        a, b = (labelling.folded(each, classes) for each in (mine.approved, theirs.approved))
        scored, worst = (a != IGNORE) & (b != IGNORE), _SLIGHT
        for id in classes:
            found = agreement(a == id, b == id, scored)
            worst = max(worst, 1 - found.iou)
            if id != LIT and found.hits + found.misses + found.false_alarms:
                self._parts[id].append(found)
        return worst, Packed.of(a != b)


def _gives_way(head: Revision | None, theirs: Annotation) -> bool:
    """Whether our state holds none of our work. Our import gives way only to their work."""
    if head is None or head.is_automatic or head.annotation.status == Status.NEW:
        return True
    return not head.annotation.holds_work and theirs.status != Status.SUGGESTED


def _work(state: Annotation) -> object:
    if state.status == Status.SKIPPED:
        return state.status
    arrays = state.start, state.strokes, state.pins, state.approved
    # Unpacked, since another release of the compressor may give other bytes.
    pixels = [array and array.unpack().tobytes() for array in arrays]
    return state.status, pixels, state.approved_classes, state.poses, state.approved_poses


def _translated(state: Annotation, table: np.ndarray) -> Annotation:
    def pixels(packed: Packed | None) -> Packed | None:
        return packed and Packed.of(cv2.LUT(packed.unpack(), table))

    def ids(classes: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(sorted({int(table[id]) for id in classes} - {IGNORE}))

    return replace(
        state,
        classes=ids(state.classes),
        approved_classes=ids(state.approved_classes),
        start=pixels(state.start),
        strokes=pixels(state.strokes),
        pins=pixels(state.pins),
        approved=pixels(state.approved),
    )


def _digest(path: Path, frame: int) -> str | None:
    with suppress(UnreadableImage):
        return digest_of(path, frame)
    return None
