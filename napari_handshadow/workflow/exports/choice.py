"""Which images and classes an export takes, so that nothing unchecked passes for background."""

from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field

from ...formats import ExportError, Writer
from ...formats.layouts.keypoints import KeypointWriter
from ...formats.layouts.shadow_sets import ShadowSet
from ...labels import HAND, LIT, PENUMBRA, SHADOW
from ...project import Annotation, Item, LabelClass, Origin, Project, ProjectError, Status
from .. import labelling


@dataclass
class Chosen:
    #: The classes that come back when the export is imported.
    classes: list[LabelClass]
    beginnings: dict[int, tuple[int | None, Origin]]
    #: Those among them that the format itself gets.
    written: set[int] = field(default_factory=set)
    items: list[Item] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)

    def first_approval(self, item: int) -> int | None:
        return self.beginnings[item][0] if item in self.beginnings else None

    def origin(self, item: int) -> Origin | None:
        return self.beginnings[item][1] if item in self.beginnings else None


def choose(
    project: Project,
    items: list[Item],
    writer: type[Writer],
    unapproved: bool,
    names: Collection[str] | None,
) -> Chosen:
    chosen = Chosen(_classes(project, names), project.revisions.beginnings())
    ids = tuple(known.id for known in chosen.classes)
    has_keypoints = issubclass(writer, KeypointWriter)
    if has_keypoints and HAND not in ids:
        raise ExportError("This format holds the keypoints of hands, and they are not labelled.")
    candidates: list[tuple[Item, tuple[int, ...]]] = []
    for item in items:
        annotation = Annotation(approved_classes=ids)
        with suppress(ProjectError):  # it is listed as a failure when its turn comes
            head = project.revisions.head(item.id)
            annotation = head.annotation if head else annotation
            if annotation.status == Status.SKIPPED:
                chosen.left_out["skipped"] += 1
                continue
            if not (annotation.approved or unapproved):
                chosen.left_out["not approved"] += 1
                continue
            if has_keypoints and (lack := _lack_of_poses(annotation, unapproved)):
                chosen.left_out[lack] += 1
                continue
        candidates.append((item, vouches_for(annotation, ids)))

    kinds = {classes for _, classes in candidates}
    is_uneven = any(SHADOW in classes and PENUMBRA not in classes for classes in kinds)
    chosen.written = set(ids) if names or writer.is_archive else {LIT}.union(*kinds)
    if issubclass(writer, ShadowSet):
        if SHADOW not in ids:
            raise ExportError("This format holds shadows alone, and they are not labelled.")
        chosen.written = {LIT, SHADOW}
    elif has_keypoints:
        chosen.written = {LIT, HAND}
    elif is_uneven and PENUMBRA in chosen.written and not (names or writer.is_archive):
        chosen.written.remove(PENUMBRA)
        chosen.notes.append("The penumbra is part of the shadow, as not every image has it.")
    needed = set() if writer.is_archive and not names else chosen.written
    for item, classes in candidates:
        if lacking := [c.name for c in chosen.classes if c.id in needed and c.id not in classes]:
            chosen.left_out[f"not checked for {' or '.join(lacking)}"] += 1
        elif len(classes) < 2:
            chosen.left_out["not checked for any class that is labelled now"] += 1
        else:
            chosen.items.append(item)
    if len(chosen.items) < len(candidates):
        chosen.notes.append("Approve those again, or untick the classes that they lack.")
    return chosen


def vouches_for(annotation: Annotation, classes: tuple[int, ...]) -> tuple[int, ...]:
    """Those of ``classes`` that the labels say anything about."""
    if annotation.approved:
        return labelling.vouched(annotation, classes)
    if annotation.origin == Origin.IMPORT and not annotation.has_marks:
        return tuple(id for id in classes if id in annotation.classes)
    return classes


def _lack_of_poses(annotation: Annotation, unapproved: bool) -> str | None:
    if annotation.approved_poses is None:
        return None if unapproved else "not checked for keypoints"
    if (
        not annotation.approved_poses
        and annotation.approved
        and HAND in annotation.approved.unpack()
    ):
        return "with a hand but no pose"  # which would pass for an image without hands
    return None


def _classes(project: Project, names: Collection[str] | None) -> list[LabelClass]:
    labelled = [known for known in project.classes if known.labelled]
    if not names:
        return labelled
    ids = {known.name.casefold(): known.id for known in labelled}
    if unknown := [name for name in names if name.strip().casefold() not in ids]:
        offered = ", ".join(known.name for known in labelled[1:])
        raise ExportError(f"This project labels {offered}, not {unknown[0]}.")
    wanted = {LIT, *(ids[name.strip().casefold()] for name in names)}
    if PENUMBRA in wanted and SHADOW not in wanted:
        raise ExportError("The penumbra is part of the shadow, so export the shadow with it.")
    return [known for known in labelled if known.id in wanted]
