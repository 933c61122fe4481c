"""The ``auto`` method, for a stretch of a clip that one background serves."""

from collections.abc import Callable, Collection
from functools import lru_cache

from napari_handshadow.segment.suggestion import Suggestion
from napari_handshadow.video.carrying import REACH, Carrier
from napari_handshadow.video.evidence import Observer
from napari_handshadow.video.keyframes import Keyframes
from napari_handshadow.video.outline import cut_frame
from napari_handshadow.video.reel import Frame
from napari_handshadow.video.teaching import Taught

_MOST_TEACHERS = 16


class Stretch:
    FRAMES = 1500

    def __init__(
        self,
        observer: Observer,
        span: range,
        keyframes: Keyframes,
        classes: Collection[int] | None,
        tick: Callable[[], object],
    ) -> None:
        self._observe, self._keyframes = observer, keyframes
        teachers = map(keyframes.read, keyframes.spread_over(span, _MOST_TEACHERS))
        lessons = ((teacher, self._observe(teacher.frame)) for teacher in teachers)
        self._taught = Taught(lessons, classes, tick)
        self._carrier = lru_cache(4)(self._new_carrier)

    def job(self, index: int, frame: Frame) -> Callable[[], Suggestion]:
        """The work that is left reads no frame, so any thread may do it."""
        gaps = {place: abs(place - index) for place in self._keyframes.beside(index)}
        carriers = [(self._carrier(place), gap) for place, gap in gaps.items() if gap <= REACH]

        def suggest() -> Suggestion:
            logits = self._taught.logits(frame, self._observe(frame))
            for carrier, gap in carriers:
                carrier.add_to(logits, frame, gap)
            return cut_frame(frame, logits, self._taught.classes)

        return suggest

    def _new_carrier(self, place: int) -> Carrier:
        keyframe = self._keyframes.read(place)
        # Untaught, as a keyframe can be learned by heart without its neighbours gaining.
        logits = self._taught.untaught(self._observe(keyframe.frame))
        return Carrier(keyframe, logits, self._taught.meanings)
