"""Storing the suggestions of whole clips, for commands and exports."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import islice

from ...media import UnreadableImage
from ...project import Annotation, Item, Project, ProjectError, new_uuid
from .. import labelling
from ..dataset import Dataset
from .clip import Clip
from .model import ClipModel
from .propagation import runs_of, store, suggestions

_SAVED_TOGETHER = 60


@dataclass
class Tally:
    stored: int = 0
    up_to_date: int = 0
    #: Imported, edited, approved or skipped.
    left_alone: int = 0
    failures: dict[str, str] = field(default_factory=dict)


def suggest_frames(
    project: Project,
    dataset: Dataset,
    items: Sequence[Item],
    summary: Tally,
    report: Callable[[int], None],
    *,
    renew: bool = True,
) -> None:
    """For the frames among ``items``. ``report`` gets how many are done, and may raise to cancel.

    Without ``renew``, a suggestion from older keyframes stays.
    """
    wanted, before = {item.id for item in items}, 0
    for name in dict.fromkeys(item.clip for item in items if item.clip):
        clip = dataset.clips[name]
        numbers = [number for number, item in enumerate(clip.items) if item.id in wanted]

        def in_all(done: int, before: int = before) -> None:
            report(before + done)

        try:
            _suggest_clip(project, clip, numbers, summary, in_all, renew)
        except (UnreadableImage, ValueError) as error:
            summary.failures[clip.title] = str(error)
        before += len(numbers)


def _suggest_clip(
    project: Project,
    clip: Clip,
    numbers: list[int],
    summary: Tally,
    report: Callable[[int], None],
    renew: bool,
) -> None:
    done, due = 0, []
    model = ClipModel(project.path, clip, tick=lambda: report(done))
    for number in numbers:
        report(done)
        try:
            head = project.revisions.head(clip.items[number].id)
            stored = head.annotation if head else Annotation()
            if not stored.is_untouched:
                summary.left_alone += 1
            elif _is_current(stored, project, model, number, renew):
                summary.up_to_date += 1
            else:
                due.append(number)
                continue
        except (UnreadableImage, ProjectError) as error:
            summary.failures[clip.items[number].name] = str(error)
        done += 1
    steps, action = suggestions(model, runs_of(due)), new_uuid()
    while together := list(islice(steps, _SAVED_TOGETHER)):
        count = len(store(project, together, action))
        summary.stored += count
        summary.left_alone += len(together) - count
        report(done := done + len(together))
    summary.failures |= {clip.items[n].name: model.faults[n] for n in due if n in model.faults}
    project.revisions.compact(clip.items[number].id for number in due)


def _is_current(
    stored: Annotation, project: Project, model: ClipModel, number: int, renew: bool
) -> bool:
    if stored.start is None or (renew and stored.model != model.fingerprint):
        return False
    digest = model.clip.frames.digest(number)
    return labelling.fits_frame(stored, project.settings, project.labelled, digest)
