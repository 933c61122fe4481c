"""Trains the network that compares a frame with its background, and writes it into the package."""

import argparse
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch.nn import functional

from napari_handshadow.suggesters.network import WEIGHTS
from napari_handshadow.video.change import PLANES, change_planes
from training.change_scenes import change_scene
from training.scene_network import SceneNetwork
from training.train_scenes import BATCH, export, loss_of, optimise, scores_of

SIZE = 128
_LUMA = np.tile([0.299, 0.587, 0.114], (3, 1))


def change_network() -> SceneNetwork:
    return SceneNetwork(4, PLANES)


def _varied(random: Generator, pair: np.ndarray, labels: np.ndarray) -> tuple:
    """Other colours and another way round. Sometimes the frame is the background."""
    if random.random() < 0.15:
        pair, labels = pair[::-1], labels[::-1]
    if random.random() < 0.5:
        pair, labels = pair[:, :, ::-1], labels[:, :, ::-1]
    if random.random() < 0.15:
        pair, labels = pair.swapaxes(1, 2), labels.swapaxes(1, 2)
    saturation = random.choice(
        [0, random.uniform(0.2, 0.7), random.uniform(0.7, 1.3)], p=[0.08, 0.27, 0.65]
    )
    mixing = _LUMA + saturation * (np.diag(np.exp(random.normal(0, 0.05, 3))) - _LUMA)
    mixing *= np.exp(random.normal(0, 0.12))
    return change_planes(*(cv2.transform(np.ascontiguousarray(p), mixing) for p in pair)), labels


def train(
    network: SceneNetwork,
    pairs: np.ndarray,
    labels: np.ndarray,
    steps: int,
    report: Callable[[int, float], None],
) -> None:
    random = np.random.default_rng(steps)

    def batch_loss() -> torch.Tensor:
        batch = [
            _varied(random, pairs[i], labels[i]) for i in random.integers(len(pairs), size=BATCH)
        ]
        planes, truth = map(np.stack, zip(*batch, strict=True))
        scores, wanted = scores_of(network, planes), torch.from_numpy(truth).long()
        spoilt = functional.binary_cross_entropy_with_logits(
            scores[:, 3], (wanted[:, 1] > 0).float()
        )
        return loss_of(scores[:, :3], wanted[:, 0]) + 0.4 * spoilt

    optimise(network, batch_loss, steps, report)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pictures", type=int, default=8_000)
    parser.add_argument("--steps", type=int, default=12_000)
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    args = parser.parse_args()
    torch.manual_seed(0)
    scenes = [change_scene(seed, SIZE) for seed in range(args.pictures)]
    pairs, labels = map(np.stack, zip(*scenes, strict=True))
    network = change_network()
    train(network, pairs, labels, args.steps, print)
    export(network, args.out / "change.onnx")


if __name__ == "__main__":
    main()
