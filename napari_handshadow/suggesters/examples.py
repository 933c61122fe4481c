"""An approved image, boiled down to the few hundred regions that a model learns from."""

import os
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from napari_handshadow.labels import IGNORE, LAST_CLASS, LIT, PENUMBRA, SHADOW
from napari_handshadow.regions.checks import checked_ids
from napari_handshadow.regions.features import at_centres, region_features, spread_sample
from napari_handshadow.regions.photo import Photo, resized, resized_labels
from napari_handshadow.suggesters.deep import DEFAULT_SOURCE, deep_features
from napari_handshadow.suggesters.margins import outline_margin
from napari_handshadow.suggesters.material import shade_balances
from napari_handshadow.suggesters.network import network_odds
from napari_handshadow.suggesters.scores import Scene

ROWS = 500

#: False, True for DINOv2-small from Hugging Face, or the folder that holds it.
Deep = bool | str | os.PathLike


def deep_source(deep: Deep) -> str | None:
    return (DEFAULT_SOURCE if deep is True else os.fspath(deep)) if deep else None


@dataclass(frozen=True, eq=False)
class Description:
    """A photo as a model sees it.

    Log-odds are the unlearned ones, by class, as ``Scores.from_odds`` takes them.
    """

    features: np.ndarray  # (regions, k)
    deep: np.ndarray | None  # (regions, 384)
    by_region: dict[int, np.ndarray]
    by_pixel: dict[int, np.ndarray]


def describe(scene: Scene, source: str | None) -> Description:
    photo, graph = scene.photo, scene.graph
    odds, seen = network_odds(scene)
    by_pixel = {kind: resized(plane, photo.shape) for kind, plane in odds.items()}
    by_region = {kind: graph.mean(plane) for kind, plane in by_pixel.items()}
    columns = [*by_region.values(), region_features(photo, graph), shade_balances(graph)]
    features = np.column_stack([*columns, at_centres(graph, seen)]).astype(np.float32)
    deep = at_centres(graph, deep_features(photo, source)) if source else None
    return Description(features, deep, by_region, by_pixel)


@dataclass(frozen=True, eq=False)
class Example:
    """Sampled regions. For each class that the labels vouch for, ``answers`` holds whether a
    region is of that class, and how much of the picture it speaks for (0 if it says nothing)."""

    features: np.ndarray
    deep: np.ndarray | None
    unlearned: dict[int, np.ndarray]
    answers: dict[int, tuple[np.ndarray, np.ndarray]]
    margins: dict[int, int]


def example_of(
    image: np.ndarray,
    labels: np.ndarray,
    vouched: Iterable[int] | None = None,
    *,
    task: str,
    deep: Deep = False,
) -> Example:
    """``vouched`` are the classes that were checked; by default, those found in ``labels``."""
    scene = Scene(Photo(image), task)
    labels = checked_ids(labels, scene.photo.full_shape, "labels", LAST_CLASS)
    labels = resized_labels(labels, scene.photo.shape)
    labels = np.where(labels == PENUMBRA, SHADOW, labels)
    graph, seen = scene.graph, describe(scene, deep_source(deep))
    found = np.flatnonzero(np.bincount(labels.ravel())).tolist()
    shares = {kind: graph.mean(labels == kind) for kind in found if kind != IGNORE}

    # Every class gets its part of the rows, however small it is, and weights undo that.
    chances = graph.area * (
        1 / graph.area.sum()
        + sum(share / (share @ graph.area) / len(shares) for share in shares.values())
    )
    rows = spread_sample(chances, ROWS)
    weights = (graph.area / chances)[rows]

    def share_of(kinds: Iterable[int]) -> np.ndarray:
        return sum((shares[kind][rows] for kind in kinds if kind in shares), np.zeros(ROWS))

    answers = {}
    for kind in set(found if vouched is None else vouched) - {IGNORE, LIT, PENUMBRA}:
        known = share_of((LIT, SHADOW) if kind == SHADOW and task == "hand" else shares)
        answers[kind] = share_of([kind]) > known / 2, known * weights / weights.mean()
    return Example(
        seen.features[rows],
        None if seen.deep is None else seen.deep[rows].astype(np.float16),
        {kind: odds[rows] for kind, odds in seen.by_region.items()},
        answers,
        {kind: outline_margin(scene.photo, labels == kind) for kind in shares if kind > PENUMBRA},
    )
