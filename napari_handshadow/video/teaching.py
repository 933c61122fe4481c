"""Learns from a clip's keyframes where the evidence misleads, and mends it in every frame."""

from collections.abc import Callable, Collection, Iterable

import cv2
import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax
from threadpoolctl import threadpool_limits

from napari_handshadow.labels import IGNORE, LIT, SHADOW
from napari_handshadow.regions.photo import resized
from napari_handshadow.video.change import change_planes
from napari_handshadow.video.evidence import KNOWN, Evidence
from napari_handshadow.video.keyframes import Keyframe
from napari_handshadow.video.reel import Frame

_HIDDEN, _ROUNDS, _DECAY = 16, 70, 4e-4
_PIXELS_PER_FRAME, _PIXELS = 5000, 12_000
#: The score of a class that the networks do not know, against the best that they do.
_UNKNOWN = -5.0
#: No score is further behind than this, so that a confident mistake can still be unlearned.
_FURTHEST_BEHIND = 7.0


def _features(frame: Frame, evidence: Evidence) -> np.ndarray:
    """(k, pixels) at half the working size."""
    shape = frame.half.shape
    behind = resized(evidence.background, shape)
    planes = [*change_planes(frame.half, behind), *(resized(p, shape) for p in evidence.features)]
    planes += list(_behind_best(np.stack([resized(p, shape) for p in evidence.logits]), len(KNOWN)))
    return np.reshape(planes, (len(planes), -1))


def _behind_best(logits: np.ndarray, classes: int) -> np.ndarray:
    known = np.maximum(logits - logits.max(axis=0), -_FURTHEST_BEHIND)
    unknown = np.full((classes - len(known), *known.shape[1:]), _UNKNOWN, np.float32)
    return np.concatenate([known, unknown])


def _telling_pixels(
    labels: np.ndarray, logits: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """A sample that favours the pixels where something is, or seems to be, and those around."""
    seen = (labels > LIT) | (logits[0].reshape(labels.shape) < -0.01)
    near = cv2.dilate(seen.view(np.uint8), np.ones((5, 5), np.uint8))
    chances = ((labels != IGNORE) * (near + 0.12)).ravel()
    chances *= min(1, _PIXELS_PER_FRAME / (chances.sum() + 1e-9))
    return np.flatnonzero(random.random(labels.size) < chances)


class Taught:
    """A one-layer network whose output is added to the evidence, and which fades to nothing where
    the keyframes have nothing to say."""

    def __init__(
        self,
        lessons: Iterable[tuple[Keyframe, Evidence]],
        vouched: Collection[int] | None,
        tick: Callable[[], object],
    ) -> None:
        random, samples = np.random.default_rng(0), []
        for keyframe, evidence in lessons:
            planes = _features(keyframe.frame, evidence)
            pixels = _telling_pixels(keyframe.labels, planes[-len(KNOWN) :], random)
            samples.append((planes[:, pixels], keyframe.labels.take(pixels)))
        labels = np.concatenate([np.empty(0, np.uint8), *(labels for _, labels in samples)])
        found = set(np.unique(labels).tolist())
        self.classes = (*KNOWN, *sorted(found - set(KNOWN)))
        #: Which of ``classes`` each label stands for. "Lit" may hide what nobody was labelling.
        self.meanings = np.equal.outer(self.classes, np.arange(256)).astype(np.float32)
        self.meanings[self.classes.index(SHADOW), LIT] = SHADOW not in (vouched or found)
        self._layers: tuple[np.ndarray, ...] | None = None
        if len(labels):
            kept = random.permutation(len(labels))[:_PIXELS]
            features = np.hstack([features for features, _ in samples])[:, kept]
            self._layers = self._fitted(features, labels[kept], random, tick)

    def untaught(self, evidence: Evidence) -> np.ndarray:
        """(classes, H, W) at working size."""
        return _behind_best(evidence.logits, len(self.classes))

    def logits(self, frame: Frame, evidence: Evidence) -> np.ndarray:
        logits = self.untaught(evidence)
        if self._layers:
            inner, bias, outer = self._layers
            # Row by row, the products are too small for BLAS to start threads that fight ours.
            rows = _features(frame, evidence).reshape(-1, *frame.half.shape[:2]).swapaxes(0, 1)
            shifts = outer @ np.maximum(inner @ rows + bias, 0)
            for plane, shift in zip(logits, shifts.swapaxes(0, 1), strict=True):
                plane += resized(shift, frame.shape)
            logits = _behind_best(logits, len(logits))
        return logits

    def _fitted(
        self,
        features: np.ndarray,
        labels: np.ndarray,
        random: np.random.Generator,
        tick: Callable[[], object],
    ) -> tuple[np.ndarray, ...]:
        start = _behind_best(features[-len(KNOWN) :], len(self.classes))
        meant = self.meanings[:, labels]
        mean, spread = features.mean(axis=1, keepdims=True), features.std(axis=1) + 0.05
        inputs = np.vstack([(features - mean) / spread[:, None], np.ones(len(labels), np.float32)])
        split = _HIDDEN * len(inputs)

        def layers(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            weights = weights.astype(np.float32)
            return weights[:split].reshape(_HIDDEN, -1), weights[split:].reshape(-1, _HIDDEN)

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            tick()
            inner, outer = layers(weights)
            hidden = np.maximum(inner @ inputs, 0)
            chances = softmax(start + outer @ hidden, axis=0)
            right = (chances * meant).sum(axis=0) + 1e-6
            errors = chances * (1 - meant / right) / len(labels)
            slopes = (outer.T @ errors * (hidden > 0)) @ inputs.T, errors @ hidden.T
            slope = np.concatenate([part.ravel() for part in slopes]) + 2 * _DECAY * weights
            return _DECAY * weights @ weights - np.log(right).mean(), slope

        guess = random.normal(0, 0.1, split + _HIDDEN * len(self.classes))
        with threadpool_limits(1):
            best = minimize(loss, guess, jac=True, method="L-BFGS-B", options={"maxiter": _ROUNDS})
        inner, outer = layers(best.x)
        scaled = inner[:, :-1] / spread
        return scaled, inner[:, -1:] - scaled @ mean, outer
