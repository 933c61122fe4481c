"""Giving each image its labels: one file, or one 0/255 mask for each of several classes."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

from ..reading.source import Labelled, Source
from .names import match_names


@dataclass
class Pairing:
    #: By image, and then by the class that a mask's folder or name gives, if any.
    parts: dict[str, dict[int | None, Labelled]] = field(default_factory=dict)
    #: The reason, by the labels' title.
    left_out: dict[str, str] = field(default_factory=dict)


def pair(
    source: Source,
    images: Collection[str],
    classes: Mapping[str, int],
    first_frame: int | None = None,
) -> Pairing:
    """``classes`` are by their names in lower case."""
    pairing, known = Pairing(), set(images)
    by_class: dict[int | None, list[Labelled]] = defaultdict(list)
    # A word that the photos' paths have too says nothing about the masks.
    words = {word for image in images for word in _class_words(image, classes)}
    named = {name: id for name, id in classes.items() if name not in words}
    for labelled in source.labelled:
        if path := next((path for path in labelled.paths if path in known), None):
            pairing.parts[path] = {None: labelled}
        elif source.format == "masks" and (found := _class_words(labelled.name, named)):
            name = re.sub(rf"[ ._-]{re.escape(found[-1])}(?=[ ._-])", "", labelled.name, flags=re.I)
            by_class[named[found[-1]]].append(replace(labelled, name=name))
        else:
            by_class[None].append(labelled)
    remaining = [image for image in images if image not in pairing.parts]
    for id, group in by_class.items():
        uses = Counter(labelled.name for labelled in group)
        by_name = {labelled.name: labelled for labelled in group if uses[labelled.name] == 1}
        twice = "Its image is labelled more than once."
        pairing.left_out |= {x.title: twice for x in group if uses[x.name] > 1}
        matches = match_names(
            remaining, by_name, {x.name for x in group if x.is_photo}, first_frame
        )
        pairing.left_out |= {by_name[name].title: why for name, why in matches.left_out.items()}
        for image, name in matches.pairs.items():
            pairing.parts.setdefault(image, {})[id] = by_name[name]
    for image, parts in list(pairing.parts.items()):
        if None in parts and len(parts) > 1:
            reason = f"{image} has more than one mask: {', '.join(x.file for x in parts.values())}."
            pairing.left_out |= {x.title: reason for x in pairing.parts.pop(image).values()}
    return pairing


def _class_words(path: str, classes: Collection[str]) -> list[str]:
    """As in ``hand/x.png``, ``hand_masks/x.png``, ``x_hand.png`` or ``x_hand_mask.png``."""
    *folders, name = path.casefold().rpartition(".")[0].split("/")
    *folders, name = (re.sub("[ ._-]?masks?$", "", part) for part in (*folders, name))
    suffix = re.split("[ ._-]", name)[1:][-1:]
    return [word for word in (*folders, *suffix) if word in classes]
