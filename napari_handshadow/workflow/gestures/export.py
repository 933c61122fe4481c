"""Writing gesture tags out, and finding the blurred frames that an export leaves out."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from ...formats import Destination, ExportError
from ...formats.layouts.gesture_tables import TagRow, gesture_tables
from ...media import UnreadableImage
from ...project import Item, Project
from ...project.location import full_path
from ..batches.batch import Progress, no_progress
from ..clips.clip import Clip
from ..dataset import Dataset
from ..wording import counted, with_counts
from .observing import observations_of
from .spans import Span, every_clip, spans_in, untaken
from .suggesting import examples_in, learned, suggested

GESTURES = "gestures"


@dataclass
class Tagged:
    folder: Path
    exported: int = 0
    #: Among the exported: suggestions, which nobody has checked.
    unapproved: int = 0
    failures: dict[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        remarks = {
            "are suggestions that nobody checked": self.unapproved,
            "failed": len(self.failures),
        }
        tags = counted(self.exported, "gesture tag")
        return with_counts(f"Exported {tags} to {self.folder}.", remarks)


def export_gestures(
    dataset: Dataset, folder: Path, *, unapproved: bool = False, progress: Progress = no_progress
) -> Tagged:
    """The user's tags and, with ``unapproved``, those suggested. It may run on any thread."""
    summary = Tagged(full_path(folder))
    with Project(dataset.project.path) as project:
        tags, clips = project.tags.standing(), every_clip(dataset, project).values()
        tagged = {clip: spans_in(clip, tags) for clip in clips}
        placed = {span.tag for found in tagged.values() for span in found}
        items = {item.id: item for item in project.items()}
    for tag in set(tags) - placed:
        name = items[tag.first].name if tag.first in items else tag.name
        summary.failures[name] = f"A frame of the tag “{tag.name}” is no longer in a clip."
    offered = _suggestions(dataset, tagged, summary.failures, progress) if unapproved else {}
    rows = []
    for clip in dataset.clips.values():
        for span in sorted(tagged[clip] + offered.get(clip, []), key=lambda s: s.numbers.start):
            if span.is_outdated:
                name = clip.items[span.numbers.start].name
                summary.failures[name] = "The file is gone, or has changed since it was tagged."
            else:
                rows.append(_row(dataset, clip, span))
                summary.unapproved += span.tag is None
    if not rows:
        reasons = list(summary.failures.values())[:1] or ["No clip here has a gesture tag."]
        raise ExportError(f"Nothing to export. {reasons[0]}")
    with Destination(summary.folder) as destination:
        for name, contents in gesture_tables(rows):
            destination.write(name, contents)
        destination.finish({"format": GESTURES})
    summary.exported = len(rows)
    return summary


def blurred_among(dataset: Dataset, items: Iterable[Item], progress: Progress) -> set[int]:
    """The ids of the frames in which a hand is blurred by its motion, in those items' clips."""
    ids: set[int] = set()
    for clip in (dataset.clips[name] for name in dict.fromkeys(i.clip for i in items) if name):
        try:
            flags = observations_of(dataset.project.path, clip, progress).blurred
        except UnreadableImage:  # each of its frames will name the fault
            continue
        ids.update(
            item.id for item, is_blurred in zip(clip.items, flags, strict=False) if is_blurred
        )
    return ids


def _suggestions(
    dataset: Dataset, tagged: dict[Clip, list[Span]], failures: dict[str, str], progress: Progress
) -> dict[Clip, list[Span]]:
    def tick() -> None:
        progress(0, 0)

    seen = {}
    for clip, found in tagged.items() if any(tagged.values()) else ():
        try:
            if found or clip.name in dataset.clips:
                seen[clip] = observations_of(dataset.project.path, clip, progress)
        except UnreadableImage as error:
            failures[clip.title] = str(error)
    if not (examples := [one for clip in seen for one in examples_in(seen[clip], tagged[clip])]):
        return {}
    model, wanted = learned(examples, tick), (clip for clip in seen if clip.name in dataset.clips)
    return {
        clip: untaken(suggested(model, seen[clip], tick).spans, tagged[clip]) for clip in wanted
    }


def _row(dataset: Dataset, clip: Clip, span: Span) -> TagRow:
    first, last = span.numbers[0], span.numbers[-1]
    times = (dataset.place_in_clip(clip.items[number])["time"] for number in (first, last))
    status = "approved" if span.tag else "suggested"
    confidence = span.confidence and round(span.confidence, 3)
    return TagRow(clip.title, span.name, first, last, next(times), next(times), status, confidence)
