"""A project's classes: their names and colours, and which of them it labels."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from uuid import NAMESPACE_URL, uuid4, uuid5

from ..labels import FIRST_OWN_CLASS, HAND, LAST_CLASS, LIT, PENUMBRA, SHADOW
from ..limits import MAX_NAME_LENGTH
from .database import ProjectError

# Light enough to show in deep shade, and apart under the common kinds of colour blindness.
_BUILT_IN = {
    LIT: ("Lit", "#ffe83d"),
    SHADOW: ("Shadow", "#3d9bff"),
    PENUMBRA: ("Penumbra", "#c8fff4"),
    HAND: ("Hand", "#ff2e63"),
}
_OWN_COLOURS = ("#00c38a", "#e08bd0", "#ffa929", "#a98bff", "#b9e36b", "#ffc9b8")


@dataclass(frozen=True)
class LabelClass:
    id: int
    #: Identifies the class between projects, whose ids may differ.
    uuid: str
    name: str
    colour: str
    #: A class that is not labelled is neither shown nor exported.
    labelled: bool = True


@dataclass(frozen=True)
class Preset:
    """An answer to "What are you labelling?"."""

    title: str
    detail: str
    classes: tuple[int, ...]


PRESETS = (
    Preset("Shadows", "shadow against lit", (LIT, SHADOW)),
    Preset("Shadows with soft edges", "umbra, penumbra and lit", (LIT, SHADOW, PENUMBRA)),
    Preset("Hands", "hand against background", (LIT, HAND)),
    Preset("Hands and their shadows", "hand, umbra, penumbra and lit", tuple(_BUILT_IN)),
)


def built_in_classes(labelled: Collection[int]) -> list[LabelClass]:
    names = {} if SHADOW in labelled else {LIT: "Background"}
    return [
        LabelClass(
            id,
            str(uuid5(NAMESPACE_URL, f"handshadow:{name}")),
            names.get(id, name),
            colour,
            id in labelled,
        )
        for id, (name, colour) in _BUILT_IN.items()
    ]


def new_class(classes: Sequence[LabelClass], name: str) -> LabelClass:
    id = max(FIRST_OWN_CLASS - 1, *(known.id for known in classes)) + 1
    if id > LAST_CLASS:
        raise ProjectError(f"A project holds at most {LAST_CLASS} classes.")
    colour = _OWN_COLOURS[(id - FIRST_OWN_CLASS) % len(_OWN_COLOURS)]
    return LabelClass(id, str(uuid4()), name, colour)


def matching_ids(theirs: Sequence[LabelClass], ours: Sequence[LabelClass]) -> dict[int, int]:
    """Our id for each class of theirs that has its UUID or, failing that, its name."""
    by_uuid = {known.uuid: known.id for known in ours}
    ids = {known.id: by_uuid[known.uuid] for known in theirs if known.uuid in by_uuid}
    by_name = {known.name.casefold(): known.id for known in ours if known.id not in ids.values()}
    names = {known.id: known.name.casefold() for known in theirs}
    return {id: by_name[name] for id, name in names.items() if name in by_name} | ids


def check_classes(classes: Sequence[LabelClass]) -> None:
    names = [known.name.strip().casefold() for known in classes]
    if not all(names):
        raise ProjectError("A class needs a name.")
    for known in classes:
        if len(known.name) > MAX_NAME_LENGTH:
            raise ProjectError(f"A class's name has at most {MAX_NAME_LENGTH} letters.")
        if not (LIT <= known.id <= LAST_CLASS and re.fullmatch("#[0-9a-fA-F]{6}", known.colour)):
            raise ProjectError(f"The class {known.name} has no valid id or colour.")
    if len(set(names)) < len(names):
        raise ProjectError("Two classes cannot have the same name.")
    labelled = {known.id for known in classes if known.labelled}
    if LIT not in labelled or len(labelled) < 2:
        raise ProjectError("A project labels the background and at least one more class.")
    if PENUMBRA in labelled and SHADOW not in labelled:
        raise ProjectError("The penumbra is part of the shadow, so it needs the shadow class.")
