"""The ``auto`` method, for a stretch of a clip that one background serves."""

from collections.abc import Callable, Collection
from functools import lru_cache

from napari_handshadow.segment.suggestion import Suggestion
from napari_handshadow.video.carrying import REACH, Carrier
from napari_handshadow.video.evidence import Evidence, Observer
from napari_handshadow.video.keyframes import Keyframe, Keyframes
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
        lessons = {at: self._lesson(at) for at in keyframes.spread_over(span, _MOST_TEACHERS)}
        self._taught = Taught(lessons.values(), classes, tick)
        # Made now, as a carrier is far smaller than its lesson.
        self._teachers = {at: self._carrier_of(*lesson) for at, lesson in lessons.items()}
        self._others = lru_cache(4)(lambda place: self._carrier_of(*self._lesson(place)))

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

    def _lesson(self, place: int) -> tuple[Keyframe, Evidence]:
        keyframe = self._keyframes.read(place)
        return keyframe, self._observe(keyframe.frame)

    def _carrier(self, place: int) -> Carrier:
        return self._teachers.get(place) or self._others(place)

    def _carrier_of(self, keyframe: Keyframe, evidence: Evidence) -> Carrier:
        # Untaught, as a keyframe can be learned by heart without its neighbours gaining.
        return Carrier(keyframe, self._taught.untaught(evidence), self._taught.meanings)
