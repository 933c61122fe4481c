"""The class table: what each value in strokes, pins and labels means."""

from collections.abc import Iterable
from typing import Literal

#: In strokes and pins, 0 is unpainted. In labels it is left out of learning, scores and exports.
IGNORE = 0
LIT, SHADOW, PENUMBRA, HAND = 1, 2, 3, 4
FIRST_OWN_CLASS, LAST_CLASS = 5, 254
#: The pin that sets a pixel's label to ``IGNORE``.
IGNORE_PIN = 255

Task = Literal["shadow", "hand"]

#: The classes that each task suggests.
TASK_CLASSES: dict[str, tuple[int, ...]] = {
    "shadow": (LIT, SHADOW, PENUMBRA),
    "hand": (LIT, SHADOW, PENUMBRA, HAND),
}


def folding_table(classes: Iterable[int]) -> bytes:
    """What each id becomes when only ``classes`` are labelled: penumbra is shadow, the rest lit."""
    kept = {IGNORE, IGNORE_PIN, *classes}
    instead = {PENUMBRA: SHADOW} if SHADOW in kept else {}
    return bytes(kind if kind in kept else instead.get(kind, LIT) for kind in range(256))
