"""Trains the network that spreads strokes, by letting a simulated user correct its results."""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch.nn import functional

from napari_handshadow.labels import LIT, SHADOW
from napari_handshadow.regions.graph import RegionGraph, region_graph
from napari_handshadow.regions.photo import Photo, resized
from napari_handshadow.regions.pools import Pool, pooled
from napari_handshadow.segment.correction import Correction
from napari_handshadow.segment.cuts import cut_regions
from napari_handshadow.segment.spreading import ROUNDS, WEIGHTS, forward
from napari_handshadow.suggesters.network import run_network
from training.hand_scenes import hand_scene
from training.optimiser import Optimiser
from training.painter import depth, misjudged, spoiled, stroke
from training.shadow_scenes import shadow_scene

FEATURES, FIRST_WIDTH, WIDTH = 49, 64, 24
EPISODES, BATCH = 48, 4


@dataclass
class Example:
    """``truth`` and ``log_odds`` are of the task's class, which plays the part of ``SHADOW``."""

    task: str
    colour: np.ndarray
    graph: RegionGraph
    truth: np.ndarray
    log_odds: np.ndarray


def example(seed: int) -> Example | None:
    random = np.random.default_rng([1, seed])
    task, scene = ("hand", hand_scene) if random.random() < 0.35 else ("shadow", shadow_scene)
    image, labels = scene(random, int(random.choice([192, 256, 320])))
    truth = labels == labels.max()
    if not 0.015 < truth.mean() < 0.8:
        return None
    if task == "hand" and random.random() < 0.5:
        image = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    shape = (int(len(image) * random.uniform(1, 1.5)),) * 2
    photo = Photo(
        resized(image, shape)
        + random.normal(0, random.uniform(0, 2), (*shape, *image.shape[2:])).clip(-4, 4)
    )
    # People's outlines stray by a pixel or so.
    truth = resized(truth.astype(np.float32), shape) > random.uniform(0.2, 0.8)
    graph = region_graph(photo.colour)
    logits = graph.mean(resized(run_network(task, photo, int(random.choice([128, 192])))[0], shape))
    log_odds = logits[:, -1] - logits[:, :-1].max(axis=1)
    return Example(task, photo.colour.astype(np.float16), graph, truth, log_odds)


class _Pooled(torch.autograd.Function):
    @staticmethod
    def forward(context, pool: Pool, values: torch.Tensor) -> torch.Tensor:
        context.pool = pool
        return torch.from_numpy(pooled(pool, values.detach().numpy()))

    @staticmethod
    def backward(context, slope: torch.Tensor) -> tuple:
        return None, torch.from_numpy(pooled([f.T for f in context.pool[::-1]], slope.numpy()))


class Episode:
    """One picture being corrected, stroke by stroke."""

    def __init__(self, random: Generator, case: Example) -> None:
        self.random, self.case, graph, chance = random, case, case.graph, random.random()
        if chance < 0.22:
            mask, confidence = spoiled(random, graph, case.truth), None
        elif chance < 0.28:
            mask, confidence = np.zeros_like(case.truth), np.zeros(case.truth.shape, np.float32)
        else:
            log_odds = misjudged(random, graph, case.log_odds)
            chosen = cut_regions(graph, np.c_[log_odds, 0 * log_odds]) == 1
            mask = chosen[graph.index]
            confidence = np.clip(np.where(chosen, log_odds, -log_odds), 0.03, 8)[graph.index]
        labels = np.where(mask, SHADOW, LIT).astype(np.uint8)
        self.correction = Correction(graph, case.colour.astype(np.float32), labels, confidence)
        self.share = self.correction.graph.mean(case.truth)
        self.found = self.correction.region_labels == SHADOW
        self.strokes = np.zeros(mask.shape, np.uint8)
        self.strokes_left = random.choice([2, 3, 4, 6, 10])
        if random.random() < 0.15:  # some people mark both classes before looking
            self._paint(depth(case.truth), True)
            self._paint(depth(~case.truth), False)

    def _paint(self, depths: np.ndarray, is_target: bool) -> None:
        pixels = stroke(self.random, depths) & (self.case.truth == is_target)
        self.strokes[pixels] = SHADOW if is_target else LIT

    def paint(self) -> bool:
        """Paints on the deepest error. False once the user would move on."""
        found, truth = self.found[self.correction.graph.index], self.case.truth
        missed, extra = depth(truth & ~found), depth(found & ~truth)
        self.strokes_left -= 1
        if self.strokes_left < 0 or max(missed.max(), extra.max()) < len(truth) / 130:
            return False
        is_target = bool(missed.max() >= extra.max())
        self._paint(missed if is_target else extra, is_target)
        return True

    def loss(self, weights: dict[str, torch.Tensor]) -> torch.Tensor:
        correction, loss = self.correction, torch.zeros(())
        shares, area = correction.shares(self.strokes), correction.graph.area
        pools = [partial(_Pooled.apply, pool) for pool in correction.evidence.pools]
        suggested = correction.region_labels == SHADOW
        self.found, wrong = suggested.copy(), np.abs(self.share - suggested)
        # An error counts against the target's area, as in IoU, and more when few errors are left.
        scale = np.sqrt(
            (area @ np.maximum(self.share, suggested)) * (area @ wrong + 0.004 * area.sum())
        )
        for kind in shares:
            open_to_it = correction.region_labels != kind
            if not shares[kind][open_to_it].any():
                continue
            wanted = wrong
            if correction.evidence.log_odds is None:
                wanted = wrong * correction.touching(open_to_it & (wrong > 0.5), shares[kind] > 0)
            features = torch.from_numpy(correction.features(kind, shares, self.case.task))
            gains = forward(weights, features, pools)
            loss = loss + functional.binary_cross_entropy_with_logits(
                gains,
                torch.from_numpy(wanted.astype(np.float32)),
                torch.from_numpy((open_to_it * area / scale).astype(np.float32)),
                reduction="sum",
            )
            taken = open_to_it & ((gains.detach().numpy() > 0) | (shares[kind] > 0.5))
            self.found[taken] = kind == SHADOW
        return loss


def new_weights() -> dict[str, torch.Tensor]:
    def matrix(*shape: int, gain: float = 1) -> torch.Tensor:
        return torch.randn(shape) * gain / shape[-2] ** 0.5

    rounds = (len(ROUNDS), WIDTH, WIDTH)
    return {
        "in": matrix(FEATURES, FIRST_WIDTH),
        "in_bias": torch.zeros(FIRST_WIDTH),
        "narrow": matrix(FIRST_WIDTH, WIDTH),
        "own": matrix(*rounds, gain=0.7),
        "pooled": matrix(*rounds, gain=0.7),
        "bias": torch.zeros(rounds[:2]),
        "back": matrix(*rounds, gain=0.2),
        "out": torch.randn(WIDTH) * 0.1,
    }


def train(
    weights: dict[str, torch.Tensor],
    examples: list[Example],
    steps: int,
    report: Callable[[int, float], None],
) -> None:
    random = np.random.default_rng(steps)
    tensors = [tensor.requires_grad_() for tensor in weights.values()]
    others = [weights[name] for name in ("in_bias", "bias", "out")]
    matrices = [weights[name] for name in ("in", "narrow", "own", "pooled", "back")]
    optimiser = Optimiser(matrices, others, steps, rate=0.01)
    episodes: list[Episode | None] = [None] * EPISODES
    losses = []
    for step in range(1, steps + 1):
        for slot in random.choice(EPISODES, BATCH, replace=False):
            while not (episode := episodes[slot]) or not episode.paint():
                episodes[slot] = Episode(random, examples[random.integers(len(examples))])
            loss = episode.loss(weights)
            if loss.requires_grad:
                loss.backward()
            losses.append(loss.item())
        torch.nn.utils.clip_grad_norm_(tensors, 3)
        optimiser.step()
        if step % 250 == 0 or step == steps:
            report(step, float(np.mean(losses[-250 * BATCH :])))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pictures", type=int, default=1500)
    parser.add_argument("--steps", type=int, default=8000)
    parser.add_argument("--out", type=Path, default=WEIGHTS.parent)
    args = parser.parse_args()
    torch.manual_seed(0)
    weights = new_weights()
    train(weights, list(filter(None, map(example, range(args.pictures)))), args.steps, print)
    np.savez(args.out / WEIGHTS.name, **{k: v.detach().numpy() for k, v in weights.items()})


if __name__ == "__main__":
    main()
