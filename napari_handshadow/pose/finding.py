"""Which hands a photo shows, and which silhouette each is best fitted to."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

import cv2
import numpy as np
from skimage.segmentation import watershed

from ..labels import HAND, LIT
from ..regions.checks import checked_image
from ..regions.photo import Photo
from . import rig
from .hand_pose import POOR
from .matching import palm_discs
from .search import Fit, Target, likeness, search
from .silhouette import UNIT, Silhouette, find_silhouettes, grown
from .skin import like_skin, usual_skin
from .verdict import confidence

#: Below this confidence, the labels may be at fault, and other readings of them are tried.
_DOUBTFUL = 0.8
_COLOUR_PIXELS = 100_000
#: A poor match is reported only for a blob of this share of the largest. The rest are specks.
_NOTABLE = 0.15
#: Centimetres of finger outline left over in a blob, for which a second hand is looked for.
_SPARE_FINGERS = 14
#: Pieces of mask join across a ring or a crack and, if they fit badly apart, across an object.
_CRACK, _GAP = 0.06, 0.9


@dataclass(frozen=True)
class Hand:
    target: Target
    fit: Fit
    confidence: float

    @cached_property
    def state(self) -> np.ndarray:
        """In the image's own pixels."""
        return self.target.silhouette.window.state_to_image(self.fit.state)

    @cached_property
    def keypoints(self) -> np.ndarray:
        return rig.keypoints_of(self.state)

    def covers(self, points: np.ndarray) -> float:
        """The share of (n, 2) points in the image that lie on this hand."""
        reach = 0.7 * np.exp(self.state[rig.LOG_SCALE])
        return float(np.mean(rig.distance_from(self.state, points) < reach))


def judged(target: Target, fit: Fit) -> Hand:
    return Hand(target, fit, confidence(fit, target.silhouette))


class Finder:
    def __init__(self, image: np.ndarray) -> None:
        self._image = image
        self._stride = int(np.ceil((image.shape[0] * image.shape[1] / _COLOUR_PIXELS) ** 0.5))

    def target(self, silhouette: Silhouette, trust_outline: bool = True) -> Target:
        pixels, to_pixels = silhouette.window.source(self._image)
        cut_out = silhouette.window.warp(checked_image(pixels), to_pixels).astype(np.float32)
        grey = cv2.cvtColor(cut_out, cv2.COLOR_RGB2GRAY) if cut_out.ndim == 3 else cut_out
        return Target(silhouette, grey, trust_outline)

    def in_labels(self, labels: np.ndarray) -> list[Hand]:
        return _distinct(self._hands(partial(find_silhouettes, labels), trust_outline=True))

    def unaided(self) -> list[Hand]:
        """From the automatic suggestion or, failing that, the usual colour of skin."""
        from ..segment import suggest  # slow to import, and needed only here

        labels = suggest(self._rgb, task="hand")
        hands = self._hands(partial(self._silhouettes, labels), trust_outline=False)
        if all(hand.confidence < _DOUBTFUL for hand in hands):
            labels = np.where(usual_skin(self._rgb), HAND, LIT).astype(np.uint8)
            found = self._hands(partial(self._silhouettes, labels), trust_outline=False)
            hands += [hand for hand in found if hand.confidence >= POOR]
        return _distinct(hands)

    @cached_property
    def _rgb(self) -> np.ndarray:
        return Photo(self._image[:: self._stride, :: self._stride]).rgb

    def _silhouettes(self, small_labels: np.ndarray, reach: float = _CRACK) -> list[Silhouette]:
        found = find_silhouettes(small_labels, reach)
        return [replace(one, window=one.window.enlarged(self._stride)) for one in found]

    def _hands(self, blobs: Callable[[float], list[Silhouette]], trust_outline: bool) -> list[Hand]:
        """``blobs`` gives the silhouettes for a reach, as ``find_silhouettes`` does."""
        silhouettes = blobs(_CRACK)
        firsts = [hand for one in silhouettes if (hand := _best(self.target(one, trust_outline)))]
        groups = blobs(_GAP) if len(firsts) > 1 else []
        hands = []
        for hand in firsts:
            own = hand.target.silhouette
            if own.area < _NOTABLE * silhouettes[0].area:
                hands += [] if hand.confidence < POOR else [hand]
            elif pair := _parted(hand):
                hands += pair
            else:
                whole = _holding(groups, hand) or own
                rivals = [one for one in firsts if one is not hand and one.confidence >= POOR]
                if whole.area < 1.03 * own.area or any(_holding([whole], one) for one in rivals):
                    whole = own
                is_sound = whole is own and hand.confidence >= _DOUBTFUL
                hands.append(hand if is_sound else self._reconsidered(hand, whole))
        return hands

    def _reconsidered(self, hand: Hand, whole: Silhouette) -> Hand:
        """Search further. If the fit stays bad the labels may be wrong, and other readings compete.

        ``whole`` includes the pieces of mask nearby, which are no hands by themselves.
        """
        start = replace(hand.fit, state=hand.fit.state.copy())
        best = hand = _best(hand.target, start) or hand
        if whole is hand.target.silhouette and hand.confidence >= _DOUBTFUL:
            return hand
        bar = hand.confidence + (0.1 if whole is hand.target.silhouette else -0.1)
        for target, likelihood in self._other_readings(hand, whole):
            if (other := _best(target)) and (merit := other.confidence * likelihood) > bar:
                # With several readings to choose from, one may fit by luck.
                alike = likeness(np.array([hand.keypoints, other.keypoints]))[0, 1]
                sureness = merit * (1 - (1 - alike) * (0.1 + 0.5 * hand.confidence))
                best, bar = replace(other, confidence=float(sureness)), merit
                if merit >= _DOUBTFUL:
                    break
        return best

    def _other_readings(self, hand: Hand, whole: Silhouette) -> Iterator[tuple[Target, float]]:
        """Skin colour in place of the labels, then an object in a hollow; each with its odds."""
        if by_colour := self._by_colour(hand):
            yield self.target(by_colour, trust_outline=False), 1
        for bite in () if whole.has_object else whole.bites():
            yield self.target(whole.hiding(bite), hand.target.trust_outline), 0.9

    def _by_colour(self, hand: Hand) -> Silhouette | None:
        """The blob of the colour that the mask has where the model agrees with it."""
        silhouette = hand.target.silhouette
        core = (silhouette.depth > 0.4 * UNIT) & (silhouette.distances_from(hand.fit.state) < 0)
        window, shape = silhouette.window.enlarged(1 / self._stride), self._rgb.shape[:2]
        skin, mask = (window.pasted(part, shape) for part in (core, silhouette.hand))
        return _holding(self._silhouettes(like_skin(self._rgb, skin, ~grown(mask, 2))), hand)


def _holding(silhouettes: list[Silhouette], hand: Hand) -> Silhouette | None:
    """The one that most of a hand's own lies in."""
    own = hand.target.silhouette
    points = own.window.to_image(np.argwhere(own.hand)[::16])
    return next((one for one in silhouettes if one.holds(points).mean() > 0.4), None)


def _best(target: Target, doubted: Fit | None = None) -> Hand | None:
    fit = search(target, start=doubted, thorough=doubted is not None)
    return judged(target, fit) if fit else None


def _parted(hand: Hand) -> list[Hand]:
    """Two hands that touch, if one fit leaves fingers over and each half makes a good hand."""
    silhouette, scale = hand.target.silhouette, np.exp(hand.fit.state[rig.LOG_SCALE])
    outline = silhouette.outline
    points, fingers = np.c_[outline.rows, outline.cols], outline.lengths * outline.thinness / scale
    spare = np.abs(rig.distance_from(hand.fit.state, points)) > 0.7 * scale
    if fingers @ spare < _SPARE_FINGERS:
        return []
    first, *others = palm_discs(silhouette, thorough=False, count=8)
    palms = [first, *(disc for disc in others if np.hypot(*(disc - first)[:2]) > 1.8 * first[2])]
    for second in palms[1:3]:
        seeds = np.zeros(silhouette.hand.shape, np.int32)
        seeds[silhouette.pixels(np.array([first[:2], second[:2]]))] = 1, 2
        owners = watershed(-silhouette.depth, seeds, mask=silhouette.hand)
        halves = [silhouette.hiding(owners == owner) for owner in (1, 2)]
        if min(half.outline.lengths @ half.outline.thinness for half in halves) > 8 * scale:
            found = (_best(replace(hand.target, silhouette=half)) for half in halves)
            if len(pair := [one for one in found if one and one.confidence >= POOR]) == 2:
                return pair
    return []


def _distinct(hands: list[Hand]) -> list[Hand]:
    kept: list[Hand] = []
    for hand in sorted(hands, key=lambda hand: -hand.confidence):
        if all(better.covers(hand.keypoints) < 0.6 for better in kept):
            kept.append(hand)
    return kept
