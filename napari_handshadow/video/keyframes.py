"""The frames that people have labelled."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from operator import index as whole_number

import numpy as np

from napari_handshadow.labels import LAST_CLASS, PENUMBRA, SHADOW, folding_table
from napari_handshadow.regions.checks import checked_ids
from napari_handshadow.regions.photo import resized, resized_labels
from napari_handshadow.video.reel import Frame, Reel


@dataclass(frozen=True, eq=False)
class Keyframe:
    frame: Frame
    #: At half the working size, with the penumbra as shadow, and 0 where classes meet.
    labels: np.ndarray


class Keyframes:
    """``given`` may be lazy: labels are read when needed, and none is kept."""

    def __init__(
        self, reel: Reel, given: Mapping[int, np.ndarray], classes: Collection[int] | None
    ) -> None:
        self._reel, self._given = reel, given
        self.places = np.array(sorted(map(whole_number, given)), np.intp)
        if len(given) and not 0 <= self.places[0] <= self.places[-1] < len(reel):
            raise ValueError(f"keyframes must be numbered from 0 to {len(reel) - 1}")
        kept = set(range(LAST_CLASS + 1) if classes is None else classes)
        kept = (kept - {PENUMBRA}) | ({SHADOW} if PENUMBRA in kept else set())
        self._folding = np.frombuffer(folding_table(kept), np.uint8)

    def __contains__(self, index: int) -> bool:
        return index in self.places

    def labels(self, index: int, frame: Frame) -> np.ndarray:
        return checked_ids(self._given[index], frame.full_shape, f"keyframe {index}", LAST_CLASS)

    def read(self, index: int) -> Keyframe:
        frame = self._reel[index]
        labels = self._folding.take(resized_labels(self.labels(index, frame), frame.shape))
        half = resized_labels(labels, frame.half.shape)
        is_pure = np.abs(resized(labels.astype(np.float32), half.shape) - half) < 0.01
        return Keyframe(Frame(frame.picture, frame.shape), half * is_pure)

    def beside(self, index: int) -> list[int]:
        """The nearest on each side."""
        after = int(np.searchsorted(self.places, index))
        return self.places[max(after - 1, 0) : after + 1].tolist()

    def spread_over(self, span: range, count: int) -> list[int]:
        """Up to ``count``: those in or near ``span``, and as far from each other as can be."""
        outside = np.maximum(np.maximum(span[0] - self.places, self.places - span[-1]), 0)
        near = max(count, np.count_nonzero(outside == 0))
        left = self.places[np.argsort(outside, kind="stable")[:near]]
        gaps, chosen = np.full(len(left), np.inf), []
        for _ in range(min(count, len(left))):
            chosen.append(int(left[gaps.argmax()]))
            gaps = np.minimum(gaps, np.abs(left - chosen[-1]))
        return sorted(chosen)
