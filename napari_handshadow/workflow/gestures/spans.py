"""Tags as ranges of a clip's frame numbers, and what tagging a range does to those in its way."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from ...media import UnreadableImage, natural_order
from ...project import Origin, Project, ProjectError, Tag, new_uuid
from ...project.revisions import this_user, timestamp
from ...project.tags import checked_name
from ..clips.clip import Clip, clips_of
from ..dataset import Dataset

#: A suggestion with more than this share of its frames tagged is not offered.
_TAKEN = 0.25


@dataclass(frozen=True)
class Span:
    numbers: range
    name: str
    #: None for a suggestion, which has a confidence instead.
    tag: Tag | None = None
    confidence: float | None = None
    clip: Clip | None = field(default=None, repr=False)

    @cached_property
    def is_outdated(self) -> bool:
        """Whether the clip's file has changed since it was tagged. Asking first reads the file."""
        with suppress(UnreadableImage):
            if not (self.tag and self.clip):
                return False
            return self.clip.frames.digest(self.numbers.start) != self.tag.digest
        return True


def every_clip(dataset: Dataset, project: Project) -> dict[str, Clip]:
    """The project's, also where only one of them was opened."""
    others = [i for i in project.items() if i.clip and i.clip not in dataset.clips]
    order = {path: natural_order(path) for path in {item.path for item in others}}
    others.sort(key=lambda item: (order[item.path], item.frame))
    return dataset.clips | clips_of(project.root, others)


def spans_in(clip: Clip, tags: Iterable[Tag]) -> list[Span]:
    """Of those tags that are this clip's, in order."""
    spans = []
    for tag in tags:
        first, last = clip.number_by_id(tag.first), clip.number_by_id(tag.last)
        if first is not None and last is not None and first <= last:
            spans.append(Span(range(first, last + 1), tag.name, tag, clip=clip))
    return sorted(spans, key=lambda span: span.numbers.start)


def overlap(one: range, other: range) -> int:
    return len(range(max(one.start, other.start), min(one.stop, other.stop)))


def untaken(suggestions: Iterable[Span], taken: list[Span]) -> list[Span]:
    """Those that lie mostly outside ``taken``, trimmed so that accepting one cuts no tag."""
    offered = []
    for span in suggestions:
        near = [other.numbers for other in taken if overlap(span.numbers, other.numbers)]
        free = [n for n in span.numbers if not any(n in numbers for numbers in near)]
        if len(free) >= (1 - _TAKEN) * len(span.numbers) and free[-1] - free[0] < len(free):
            offered.append(replace(span, numbers=range(free[0], free[-1] + 1)))
    return offered


def tagged(clip: Clip, spans: list[Span], numbers: range, name: str, origin: Origin) -> list[Tag]:
    """The states to store. A tag of that name gives way whole, and another where it overlaps."""
    name, states = checked_name(name), []
    in_the_way = [(span, span.tag) for span in spans if span.tag and overlap(span.numbers, numbers)]
    for span, tag in in_the_way:
        if span.numbers == numbers:
            return [following(tag, name=name, **_place(clip, numbers))]
        parts = range(span.numbers.start, numbers.start), range(numbers.stop, span.numbers.stop)
        kept = [part for part in parts if part and span.name != name and not span.is_outdated]
        if kept:
            states.append(following(tag, **_place(clip, kept[0])))
            states += [Tag(name=tag.name, **_place(clip, part)) for part in kept[1:]]
        else:
            states.append(following(tag, is_removed=True))
    return [*states, Tag(name=name, origin=origin, **_place(clip, numbers))]


def following(tag: Tag, **changes: object) -> Tag:
    """Its next state."""
    made = {"uuid": new_uuid(), "parent": tag.uuid, "author": this_user(), "created": timestamp()}
    return replace(tag, **(made | changes))  # type: ignore[arg-type]


def go_between(project: Project, now: list[Tag], wanted: list[Tag]) -> None:
    """For Undo and Redo. A tag that someone has changed from ``now`` stays as it is."""
    with project.transaction():
        heads = project.tags.newest()
        project.tags.append(
            following(state, parent=heads[state.id].uuid)
            for expected, state in zip(now, wanted, strict=True)
            if heads[state.id].meaning == expected.meaning
        )


def _place(clip: Clip, numbers: range) -> dict:
    try:
        digest = clip.frames.digest(numbers[0])
    except UnreadableImage as error:
        raise ProjectError(f"A tag cannot begin at frame {numbers[0]}. {error}") from error
    first, last = (clip.items[number].id for number in (numbers[0], numbers[-1]))
    return {"first": first, "last": last, "digest": digest}
