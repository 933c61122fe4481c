"""The public face of video."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from operator import call

import numpy as np

from napari_handshadow.parallel import cores, in_order
from napari_handshadow.segment.suggestion import Suggestion
from napari_handshadow.video.average import RunningAverage
from napari_handshadow.video.evidence import Observer
from napari_handshadow.video.keyframes import Keyframes
from napari_handshadow.video.outline import at_full_size
from napari_handshadow.video.reel import Reel
from napari_handshadow.video.stretch import Stretch

METHODS = {
    "auto": "The whole clip's background, improved by the frames that you have labelled",
    "average": "A running average of the frames so far, and K-means",
}
_MOST_THREADS = 4


class ClipSuggester:
    """Suggests labels for any frame of a clip, in any order. Use it from one thread at a time.

    The arguments are those of ``suggest_video``. The first frame asked for in each stretch of the
    clip takes about a second. ``tick`` is called often meanwhile, and may raise to call that off.
    Suggesters of the same frames can share most of that work, through one ``backgrounds`` dict.
    """

    def __init__(
        self,
        frames: Sequence[np.ndarray],
        keyframes: Mapping[int, np.ndarray] | None = None,
        *,
        method: str = "auto",
        classes: Iterable[int] | None = None,
        tick: Callable[[], object] | None = None,
        backgrounds: dict[range, Observer] | None = None,
    ) -> None:
        if method not in METHODS:
            raise ValueError(
                f"method for clips must be one of {', '.join(METHODS)}, not {method!r}"
            )
        self._reel = Reel(frames, tick or (lambda: None))
        self._classes = None if classes is None else tuple(classes)
        self._keyframes = Keyframes(self._reel, keyframes or {}, self._classes)
        self._backgrounds = {} if backgrounds is None else backgrounds
        self._is_auto = method == "auto"
        longest = Stretch.FRAMES if self._is_auto else RunningAverage.FRAMES
        self._parts = max(1, round(len(frames) / longest))
        self._part = lru_cache(2)(self._new_part)

    def at(self, index: int) -> Suggestion:
        """A keyframe comes back as it was given."""
        return self._job(index)()

    def run(self, start: int = 0, stop: int | None = None) -> Iterator[Suggestion]:
        """Frames are read on the caller's thread, and labelled on a few others."""
        jobs = map(self._job, range(len(self._reel))[start:stop])
        return (found for _, found in in_order(call, jobs, min(cores(), _MOST_THREADS)))

    def _job(self, index: int) -> Callable[[], Suggestion]:
        if not 0 <= index < len(self._reel):
            raise IndexError(f"the clip has {len(self._reel)} frames, so none numbered {index}")
        if index in self._keyframes:
            return partial(Suggestion, self._keyframes.labels(index, self._reel[index]).copy())
        part = self._part(index * self._parts // len(self._reel))
        frame = self._reel[index]
        job = part.job(index, frame)
        return lambda: at_full_size(frame, job(), self._classes)

    def _new_part(self, number: int) -> Stretch | RunningAverage:
        span = range(*(-(-edge * len(self._reel) // self._parts) for edge in (number, number + 1)))
        if not self._is_auto:
            return RunningAverage(self._reel, span)
        if span not in self._backgrounds:
            self._backgrounds[span] = Observer(self._reel, span)
        observer = self._backgrounds[span]
        return Stretch(observer, span, self._keyframes, self._classes, self._reel.tick)


def suggest_video(
    frames: Sequence[np.ndarray],
    keyframes: Mapping[int, np.ndarray] | None = None,
    *,
    method: str = "auto",
    classes: Iterable[int] | None = None,
) -> Iterator[np.ndarray]:
    """(H, W) uint8 labels for each frame in turn: what moves is class 4, and its shadow class 2.

    Parameters
    ----------
    frames
        A sequence of (H, W) or (H, W, 3) arrays of one size. It may be lazy: few are held at once.
    keyframes
        Labels by frame number. They teach ``"auto"``, carry to the frames around them, and come
        back unchanged. Label 0 teaches nothing.
    method
        ``"auto"`` or ``"average"``.
    classes
        The ids being labelled; others become lit. With 3 among them, shadows get a penumbra.
    """
    suggester = ClipSuggester(frames, keyframes, method=method, classes=classes)
    return (suggestion.labels for suggestion in suggester.run())
