"""A model that learns from approved labels where the built-in network goes wrong."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import median_low
from typing import TypeVar

import numpy as np

from napari_handshadow.suggesters.classifier import Classifier
from napari_handshadow.suggesters.examples import Deep, Example, deep_source, describe, example_of
from napari_handshadow.suggesters.network import usual_margins
from napari_handshadow.suggesters.scores import Scene, Scores, check_task

#: Of more images than this, a sample is taken, so that learning costs the same for any project.
MOST_EXAMPLES = 60
_FOLDS = 3
#: The shares of the suggestion that the classifier may be given.
_TRUSTS = (0.0, 0.35, 0.65, 1.0)
#: The unlearned log-odds of a class that the network does not know.
_UNKNOWN = -4.0

Item = TypeVar("Item")


@dataclass(frozen=True)
class Trial:
    """One class's mean IoU on the images held aside, without and with learning."""

    unlearned: float
    learned: float


@dataclass(frozen=True, eq=False)
class Model:
    """What ``learn`` returns. It has a classifier only for classes whose trial it won."""

    task: str
    deep_source: str | None
    examples: int
    trials: dict[int, Trial]
    classifiers: dict[int, tuple[Classifier, float]]
    margins: dict[int, int]

    @property
    def is_useful(self) -> bool:
        return bool(self.classifiers)

    def scores(self, scene: Scene) -> Scores:
        seen = describe(scene, self.deep_source)
        odds = dict(seen.by_pixel)
        for kind, (classifier, trust) in self.classifiers.items():
            # Only each region's level moves: the network's detail within it is kept.
            unlearned = seen.by_region.get(kind, _UNKNOWN)
            shift = classifier.log_odds(seen.features, seen.deep) - unlearned
            shift = (trust * shift).astype(np.float32).take(scene.graph.index)
            odds[kind] = odds.get(kind, _UNKNOWN) + shift
        return replace(Scores.from_odds(odds), margins=usual_margins(scene) | self.margins)


def _overlap(log_odds: np.ndarray, truth: np.ndarray, weights: np.ndarray) -> float:
    found = log_odds > 0
    return float((weights @ (found & truth) + 1) / (weights @ (found | truth) + 1))


def _held_aside(examples: list[Example], kind: int) -> np.ndarray:
    """The mean IoU at each level of trust, every image judged by a classifier that never saw it."""
    overlaps = []
    for fold in range(min(_FOLDS, len(examples))):
        classifier = Classifier([e for i, e in enumerate(examples) if i % _FOLDS != fold], kind)
        for example in examples[fold::_FOLDS]:
            unlearned = example.unlearned.get(kind, _UNKNOWN)
            shift = classifier.log_odds(example.features, example.deep) - unlearned
            answer = example.answers[kind]
            overlaps.append([_overlap(unlearned + trust * shift, *answer) for trust in _TRUSTS])
    return np.mean(overlaps, axis=0)


def fit(examples: Sequence[Example], task: str, deep: Deep = False) -> Model:
    """A model from examples that ``example_of`` made for the same ``task`` and ``deep``."""
    trials, classifiers, margins = {}, {}, {}
    for kind in sorted({kind for example in examples for kind in example.answers}):
        telling = [example for example in examples if kind in example.answers]
        if len(telling) < 2:
            continue
        overlaps = _held_aside(telling, kind)
        trials[kind] = Trial(float(overlaps[0]), float(overlaps[1:].max()))
        if trust := _TRUSTS[overlaps.argmax()]:
            classifiers[kind] = Classifier(telling, kind), trust
            drawn = [example.margins[kind] for example in telling if kind in example.margins]
            margins[kind] = median_low(drawn or [0])
    return Model(task, deep_source(deep), len(examples), trials, classifiers, margins)


def _sample(items: Iterable[Item]) -> list[Item]:
    """At most ``MOST_EXAMPLES``, evenly from a sequence, and by lot from a stream."""
    if isinstance(items, Sequence):
        count = min(len(items), MOST_EXAMPLES)
        return [items[index * len(items) // count] for index in range(count)]
    stream, random = iter(items), np.random.default_rng(0)
    kept = list(itertools.islice(stream, MOST_EXAMPLES))
    for seen, item in enumerate(stream, MOST_EXAMPLES + 1):
        if (slot := random.integers(seen)) < MOST_EXAMPLES:
            kept[slot] = item
    return kept


def learn(pairs: Iterable[tuple], task: str = "shadow", deep: Deep = False) -> Model:
    """Learns from approved labels; pass the result as ``model`` to ``Segmenter`` or ``suggest``.

    Parameters
    ----------
    pairs
        ``(image, labels)``, which vouches for the classes found in ``labels``, or
        ``(image, labels, classes)`` to say which were checked. Label 0 teaches nothing.
    task
        ``"shadow"`` or ``"hand"``.
    deep
        True adds DINOv2-small's features, downloading it on first use; a path names a folder that
        holds it. Both need the ``deep`` extra.
    """
    check_task(task)
    examples = [example_of(*pair, task=task, deep=deep) for pair in _sample(pairs)]
    if not examples:
        raise ValueError("there is nothing to learn from: give at least two labelled images")
    return fit(examples, task, deep)
