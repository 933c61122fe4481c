"""Taking in a colleague's gesture tags."""

from collections.abc import Callable
from dataclasses import replace

from ...project import Item, Project, Tag
from ..dataset import Dataset
from .spans import overlap, spans_in

#: Our item for one of theirs, by the digest that it had for them, if that is known.
Matcher = Callable[[Item, str | None], Item | None]


def merge_tags(dataset: Dataset, ours: Project, theirs: Project, match: Matcher) -> list[str]:
    """Their new tags, and their changes to those that we left alone. Gives remarks for the user."""
    their_items, their_log = {item.id: item for item in theirs.items()}, theirs.tags.log()
    their_states = {tag.uuid for tag in their_log}
    taken, left_out = 0, []
    with ours.transaction():
        our_states, heads = {tag.uuid for tag in ours.tags.log()}, ours.tags.newest()
        waiting = [tag for tag in theirs.tags.newest().values() if tag.uuid not in our_states]
        # Their removals and changes make room for their new tags.
        for tag in sorted(waiting, key=lambda tag: (not tag.is_removed, tag.id not in heads)):
            mine, moved = heads.get(tag.id), _in_our_frames(dataset, tag, their_items, match)
            if (tag.is_removed and not mine) or (moved and mine and moved.meaning == mine.meaning):
                continue
            if moved is None or (mine and mine.uuid not in their_states):
                left_out.append(tag.name)
                continue
            others = [other for other in heads.values() if other.id != tag.id]
            if rivals := [] if tag.is_removed else _overlapping(dataset, moved, others):
                left_out += [tag.name] * (rivals[0].meaning != moved.meaning)
                continue
            ours.tags.append([state := replace(moved, parent=mine.uuid if mine else None)])
            heads[tag.id], taken = state, taken + 1
    remarks = [f"Took {taken} of their gesture tags."] * bool(taken)
    if left_out:
        remarks.append(
            f"Left out {len(left_out)} of their gesture tags, which differ from yours or are on"
            f" clips that you lack: {', '.join(sorted(set(left_out))[:5])}."
        )
    return remarks


def _in_our_frames(
    dataset: Dataset, tag: Tag, items: dict[int, Item], match: Matcher
) -> Tag | None:
    first, last = items.get(tag.first), items.get(tag.last)
    start = match(first, tag.digest) if first and last else None
    if not (first and last and start and start.clip):
        return None
    # The last frame is in the same video, or has the same name in the same folder.
    place = (start if start.is_in_video else last).path.rpartition("/")[2]
    frames = dataset.clips[start.clip].items
    end = next(
        (i for i in frames if (i.frame, i.path.rpartition("/")[2]) == (last.frame, place)), None
    )
    return replace(tag, first=start.id, last=end.id) if end else None


def _overlapping(dataset: Dataset, tag: Tag, others: list[Tag]) -> list[Tag]:
    standing = [other for other in others if not other.is_removed]
    return [
        span.tag
        for clip in dataset.clips.values()
        for new in spans_in(clip, [tag])
        for span in spans_in(clip, standing)
        if span.tag and overlap(span.numbers, new.numbers)
    ]
