"""Which approved images a project learns from, and the model that they give."""

import hashlib
from collections.abc import Collection, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np

from ...labels import FIRST_OWN_CLASS, IGNORE, LIT, folding_table
from ...media import UnreadableImage
from ...project import (
    Approval,
    Item,
    LabelClass,
    Project,
    ProjectError,
    Status,
    find_project,
    matching_ids,
    new_class,
)
from ...project.location import full_path
from ..batches.batch import Progress, no_progress
from ..labelling import photo_of, task_of
from ..wording import counted

if TYPE_CHECKING:
    from ...suggesters.examples import Example
    from ...suggesters.learned import Model

#: Of the images that a model learns from, this share are the latest approved.
_RECENT_SHARE = 1 / 3


@dataclass(frozen=True, eq=False)
class Learned:
    model: "Model"
    #: The same wherever the same images taught the same classes.
    fingerprint: str
    classes: tuple[int, ...]
    #: The project's own items among those images.
    items: frozenset[int]


@dataclass(frozen=True, eq=False)
class _Lesson:
    """An approved image of this project or another, in this project's classes."""

    project: Project
    approval: Approval
    item: Item
    #: Our id for each of theirs, and those of ours that the labels vouch for.
    table: bytes
    vouched: tuple[int, ...]

    @property
    def key(self) -> tuple[str, str, bytes, tuple[int, ...]]:
        return self.approval.digest, self.approval.labels, self.table, self.vouched


class Tutor:
    """Teaches models, and remembers the slow work done on each image. For one thread at a time."""

    def __init__(self, project_file: Path) -> None:
        self._project_file = project_file
        self._examples: dict[tuple, Example | None] = {}
        #: Why a project that this one starts from could not be used last time.
        self.notices: list[str] = []

    def teach(
        self,
        deep: str | None,
        *,
        without: Collection[str] = (),
        progress: Progress = no_progress,
    ) -> Learned | None:
        """None if fewer than two images are approved. ``without`` are photos' digests."""
        with ExitStack() as stack:
            project = stack.enter_context(Project(self._project_file))
            own = _lessons(project, project, without)
            borrowed, notices = [], []
            for path in project.teachers:
                try:
                    borrowed += _lessons(stack.enter_context(Project(path)), project, without)
                except ProjectError as error:
                    notices.append(str(error))
            self.notices = notices
            if len(own) + len(borrowed) < 2:
                return None
            lessons, task = _chosen(own, borrowed), task_of(project.labelled)
            keys = [(lesson.key, task, deep) for lesson in lessons]
            self._examples = {  # those that are held aside will soon be wanted again
                key: example
                for key, example in self._examples.items()
                if key in keys or key[0][0] in without
            }
            for done, (key, lesson) in enumerate(zip(keys, lessons, strict=True)):
                if self._examples.get(key) is None:  # what failed last time may work now
                    progress(done, len(keys))
                    self._examples[key] = _example(lesson, task, deep)

        from ...suggesters.learned import fit

        usable = {key: example for key in keys if (example := self._examples[key])}
        if len(usable) < 2:
            return None
        progress(len(keys), len(keys))
        model = fit(list(usable.values()), task, deep or False)
        fingerprint = hashlib.sha256(ascii(list(usable)).encode()).hexdigest()[:16]
        items = frozenset(each.approval.item for each in lessons if each.project is project)
        return Learned(model, fingerprint, project.labelled, items)


def start_from(project: Project, source: Path) -> str:
    """Have ``project`` learn from another's approved images too. Returns what to tell the user."""
    path = project_at(source)
    if path == project.path:
        raise ProjectError("A project learns from its own approved images anyway. Choose another.")
    with Project(path) as other:
        if not other.root.is_dir():
            raise ProjectError(f"The photos of {path} were in {other.root}, which is missing.")
        if not other.revisions.approvals():
            raise ProjectError(f"{path} has no approved images to learn from.")
        added = adopt_classes(project, [known for known in other.classes if known.labelled])
        count = len(_lessons(other, project, ()))
    if not count and not added:
        raise ProjectError(f"The approved images of {path} have none of this project's classes.")
    project.set_teachers([*project.teachers, path])
    message = f"Learning also from {counted(count, 'approved image')} of {path}."
    return f"{message} {added}".strip()


def adopt_classes(project: Project, classes: Sequence[LabelClass]) -> str:
    """Add those of another project's classes that this one lacks. Returns what to tell the user.

    Once there is work they come unticked, as that work does not vouch for them.
    """
    known = matching_ids(classes, project.classes)
    added = [theirs for theirs in classes if theirs.id not in known]
    is_fresh = all(item.status in (Status.NEW, Status.SUGGESTED) for item in project.items())
    for theirs in added:
        id = new_class(project.classes, theirs.name).id
        taken = theirs.name.casefold() in {c.name.casefold() for c in project.classes}
        name = f"{theirs.name} ({id})" if taken else theirs.name
        project.save_class(replace(theirs, id=id, name=name, labelled=is_fresh and theirs.labelled))
    names = ", ".join(theirs.name for theirs in added)
    return f"Added its classes{'' if is_fresh else ', not ticked'}: {names}." if added else ""


def project_at(source: Path) -> Path:
    """Another project's file, checked for damage."""
    source = full_path(source)
    path = find_project(source) if source.is_dir() else source
    if path is None:
        raise ProjectError(f"{source} has no project.")
    Project(path, check=True).close()
    return path


def _lessons(teacher: Project, pupil: Project, without: Collection[str]) -> list[_Lesson]:
    """The latest first."""
    ids = matching_ids(teacher.classes, pupil.classes)
    items = {item.id: item for item in teacher.items()}
    meanings: dict[tuple[int, ...], tuple[bytes, tuple[int, ...]]] = {}
    lessons = []
    for approval in teacher.revisions.approvals():
        if approval.classes not in meanings:
            meanings[approval.classes] = _meaning(approval.classes, ids, pupil.labelled)
        table, vouched = meanings[approval.classes]
        if set(vouched) - {LIT} and approval.digest not in without:
            lessons.append(_Lesson(teacher, approval, items[approval.item], table, vouched))
    return lessons


def _meaning(
    theirs: tuple[int, ...], ids: dict[int, int], labelled: tuple[int, ...]
) -> tuple[bytes, tuple[int, ...]]:
    vouched = tuple(id for id in labelled if id in {ids.get(their) for their in theirs})
    folding, table = folding_table(vouched), bytearray([IGNORE]) * 256
    for their, our in ids.items():
        # Under a class that we do not label, nobody said whether there is shadow.
        if our < FIRST_OWN_CLASS or our in vouched:
            table[their] = folding[our]
    return bytes(table), vouched


def _chosen(own: Sequence[_Lesson], borrowed: Sequence[_Lesson]) -> list[_Lesson]:
    """Another project's images give way to the project's own, two for one."""
    from ...suggesters.learned import MOST_EXAMPLES

    chosen = _sample(own, MOST_EXAMPLES)
    photos = {lesson.approval.digest for lesson in own}
    others = [lesson for lesson in borrowed if lesson.approval.digest not in photos]
    chosen += _sample(others, max(MOST_EXAMPLES - 2 * len(own), 0))
    return sorted(chosen, key=lambda lesson: lesson.key)


def _sample(lessons: Sequence[_Lesson], count: int) -> list[_Lesson]:
    """The latest, and the rest by their photos' hashes: one more approval swaps two at most.

    A photo counts once, or its copy would be among the images held aside to judge the model.
    """
    unique = list({lesson.approval.digest: lesson for lesson in reversed(lessons)}.values())[::-1]
    recent = round(count * _RECENT_SHARE)
    older = sorted(unique[recent:], key=lambda lesson: lesson.approval.digest)
    return unique[:recent] + older[: count - recent]


def _example(lesson: _Lesson, task: str, deep: str | None) -> "Example | None":
    """None if the photo or its approval is gone or has changed."""
    from ...suggesters.examples import example_of

    with suppress(UnreadableImage, ProjectError):
        head = lesson.project.revisions.head(lesson.approval.item)
        approved = head.annotation.approved if head else None
        if head and approved and approved.hash == lesson.approval.labels:
            path = lesson.project.root / lesson.item.path
            photo = photo_of(head.annotation, path, lesson.item.frame)
            labels = cv2.LUT(approved.unpack(), np.frombuffer(lesson.table, np.uint8))
            if labels.any() and labels.shape == photo.pixels.shape[:2]:
                return example_of(
                    photo.pixels, labels, lesson.vouched, task=task, deep=deep or False
                )
    return None
