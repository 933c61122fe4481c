"""Which images to look at, in what order, and how the work stands."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from ...project import Concern, Item, Status
from ..batches.batch import images
from ..clips.clip import frames
from ..dataset import Dataset

UNFINISHED = (Status.NEW, Status.SUGGESTED, Status.EDITED)
_FLAGS = {"disputed": Concern.DISPUTE, "conflicts": Concern.CONFLICT}
FILTERS = ("all", "unfinished", *(status.value for status in Status), *_FLAGS)
ORDERS = ("name", "uncertain", "certain")


def queue(
    dataset: Dataset, show: str = "all", order: str = "name"
) -> list[tuple[Item, float | None]]:
    """The images, each with the score that placed it, if any.

    Flagged images come worst first. By uncertainty, finished and unrated ones come last.
    """
    if show not in FILTERS or order not in ORDERS:
        raise ValueError(f"show must be one of {FILTERS}, and order one of {ORDERS}")
    findings, items = dataset.project.findings, dataset.items
    scores: dict[int, float] = {}
    if show in _FLAGS:
        scores = findings.flagged(_FLAGS[show])
        items = [item for item in items if item.id in scores]
    elif show != "all":
        statuses = UNFINISHED if show == "unfinished" else (show,)
        items = [item for item in items if item.status in statuses]
    if order != "name" and show not in _FLAGS:
        rated = findings.holding(Concern.UNCERTAINTY)
        unfinished = (item.id for item in items if item.status in UNFINISHED)
        scores = {id: rated[id].score for id in unfinished if id in rated}
    sign = 1 if order == "certain" else -1
    ranked = sorted(items, key=lambda i: (i.id not in scores, sign * scores.get(i.id, 0)))
    return [(item, scores.get(item.id)) for item in ranked]


@dataclass(frozen=True)
class Standing:
    project: Path
    #: How many images each of `FILTERS` shows.
    counts: dict[str, int]
    #: How many approved images vouch for each class that is labelled, by its name.
    classes: dict[str, int]
    #: Edited images that have an earlier approval, which is what an export takes.
    edited_since: int
    #: Approved images that the model has not looked over.
    unchecked: int
    missing: list[str]
    #: For each clip: how many frames it has, and how many of them are keyframes.
    clips: dict[str, tuple[int, int]]

    def __str__(self) -> str:
        counts, total = self.counts, self.counts["all"]
        remarks = {
            "edited": f"{self.edited_since} of them since their approval" * bool(self.edited_since),
            "disputed": f"{self.unchecked} approved and not checked" * bool(self.unchecked),
        }
        lines = [f"{self.project}: {images(total)}"]
        lines += [
            f"  {name:10} {counts[name]:6} {counts[name] / total:5.0%}  {remarks.get(name, '')}"
            for name in FILTERS[2:]
        ]
        vouched = ", ".join(f"{name} {count}" for name, count in self.classes.items())
        lines.append(f"Approved images by class: {vouched}.")
        lines += [
            f"{title}: {frames(count)}, {keyframes} edited or approved."
            for title, (count, keyframes) in self.clips.items()
        ]
        if self.missing:
            more = " and more" * (len(self.missing) > 5)
            lines.append(f"{len(self.missing)} missing: {', '.join(self.missing[:5])}{more}.")
        return "\n".join(line.rstrip() for line in lines)


def counts(dataset: Dataset) -> dict[str, int]:
    """How many images each of `FILTERS` shows."""
    found = Counter(item.status.value for item in dataset.items)
    found["all"], found["unfinished"] = len(dataset.items), sum(found[s] for s in UNFINISHED)
    ids = {item.id for item in dataset.items}
    for name, concern in _FLAGS.items():
        found[name] = len(ids & dataset.project.findings.flagged(concern).keys())
    return {name: found[name] for name in FILTERS}


def standing(dataset: Dataset) -> Standing:
    project, items = dataset.project, {item.id: item for item in dataset.items}
    approvals = [each for each in project.revisions.approvals() if each.item in items]
    vouched = Counter(id for each in approvals for id in each.classes)
    checked = project.findings.ever_noted(Concern.DISPUTE)
    worked_on = dict.fromkeys(item.path for item in dataset.items if item.status != Status.NEW)
    return Standing(
        project.path,
        counts(dataset),
        {known.name: vouched[known.id] for known in project.classes if known.labelled},
        edited_since=sum(items[each.item].status == Status.EDITED for each in approvals),
        unchecked=sum((each.item, each.labels) not in checked for each in approvals),
        missing=[path for path in worked_on if not (project.root / path).exists()],
        clips={
            clip.title: (len(clip.items), len(clip.keyframes)) for clip in dataset.clips.values()
        },
    )
