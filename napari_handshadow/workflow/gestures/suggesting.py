"""From the tags as examples to suggested ones. Pure functions, for any thread."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from .spans import Span

if TYPE_CHECKING:
    from ...gesture import GestureModel, Observations

#: A clip's observations, the frames that are tagged, and their name.
Example = tuple["Observations", range, str]


@dataclass(frozen=True, eq=False)
class Suggested:
    spans: list[Span]
    names: tuple[str, ...]
    #: Frames by names, from 0 to 1.
    confidences: np.ndarray


def examples_in(seen: "Observations", spans: Iterable[Span]) -> list[Example]:
    return [
        (seen, span.numbers, span.name)
        for span in spans
        if not span.is_outdated and seen.has_hand[span.numbers.start : span.numbers.stop].any()
    ]


def learned(examples: Iterable[Example], tick: Callable[[], None]) -> "GestureModel":
    from ...gesture import learn_gestures

    return learn_gestures(((seen[n.start : n.stop], name) for seen, n, name in examples), tick)


def suggested(model: "GestureModel", seen: "Observations", tick: Callable[[], None]) -> Suggested:
    reading = model.read(seen, tick)
    spans = [Span(range(t.start, t.stop), t.name, None, float(t.confidence)) for t in reading.tags]
    return Suggested(spans, model.names, reading.confidences)
