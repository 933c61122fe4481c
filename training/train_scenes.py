"""Trains the network of one task and writes it into the package."""

import argparse
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch.nn import functional

from napari_handshadow.suggesters.network import CLASSES, WEIGHTS, network_input
from training.optimiser import Optimiser
from training.scene_network import SceneNetwork
from training.scenes import training_scene

BATCH = 8
SIZES = {"shadow": 160, "hand": 128}


def _varied(random: Generator, photos: np.ndarray, labels: np.ndarray, task: str) -> tuple:
    """Another exposure and mirroring of the same pictures. Only a hand has no way up."""
    rgb = photos / np.float32(255)
    if random.random() < 0.5:
        rgb, labels = rgb[:, :, ::-1], labels[:, :, ::-1]
    if random.random() < (0.5 if task == "hand" else 0.1):
        rgb, labels = rgb.swapaxes(1, 2), labels.swapaxes(1, 2)
    if task == "hand" and random.random() < 0.3:
        rgb, labels = rgb[:, ::-1], labels[:, ::-1]

    def jitter(spread: float, planes: int = 1) -> np.ndarray:
        return np.exp(random.normal(0, spread, (len(rgb), 1, 1, planes))).astype(np.float32)

    grey = (rgb @ np.array([0.299, 0.587, 0.114], np.float32))[..., None]
    in_colour = random.random((len(rgb), 1, 1, 1)) > (0.5 if task == "hand" else 0.02)
    rgb = grey + (rgb * jitter(0.03, 3) - grey) * jitter(0.2) * in_colour
    return np.clip(np.maximum(rgb, 0) ** jitter(0.15) * jitter(0.12), 0, 1), labels


def _tiled(random: Generator, rgb: np.ndarray, labels: np.ndarray) -> tuple:
    """Larger pictures, cut from the first few and their mirror images.

    Otherwise the network learns that whatever is far from the frame is a hand.
    """
    size = rgb.shape[1]
    places = random.integers(-size // 2, 1, (BATCH // 2, 2, 1)) + np.arange(size + 64)
    rows, cols = np.moveaxis(size - 1 - np.abs(size - 1 - np.abs(places)), 1, 0)
    window = np.arange(BATCH // 2)[:, None, None], rows[:, :, None], cols[:, None]
    return rgb[window], labels[window]


def loss_of(scores: torch.Tensor, truth: torch.Tensor) -> torch.Tensor:
    """Cross-entropy, plus a soft overlap per picture so that small shadows count."""
    found = scores.softmax(1)[:, 1:]
    wanted = torch.stack([truth == kind for kind in range(1, scores.shape[1])], 1).float()
    both = (found * wanted).sum((2, 3))
    overlap = (both + 100) / ((found + wanted).sum((2, 3)) - both + 100)
    return functional.cross_entropy(scores, truth) + 0.3 * (1 - overlap).mean()


def optimise(
    network: SceneNetwork,
    batch_loss: Callable[[], torch.Tensor],
    steps: int,
    report: Callable[[int, float], None],
) -> None:
    network.to(memory_format=torch.channels_last)
    kernels = [p for name, p in network.named_parameters() if p.ndim == 4 and "head" not in name]
    others = [p for p in network.parameters() if not any(p is kernel for kernel in kernels)]
    optimiser = Optimiser(kernels, others, steps, rate=0.012)
    losses = []
    for step in range(1, steps + 1):
        loss = batch_loss()
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
        if step % 500 == 0 or step == steps:
            report(step, float(np.mean(losses[-500:])))


def scores_of(network: SceneNetwork, planes: np.ndarray) -> torch.Tensor:
    batch = torch.from_numpy(planes).contiguous(memory_format=torch.channels_last)
    return network.train()(batch)[0].contiguous()


def train(
    network: SceneNetwork,
    task: str,
    photos: np.ndarray,
    labels: np.ndarray,
    steps: int,
    report: Callable[[int, float], None],
) -> None:
    random = np.random.default_rng(steps)
    channel = np.zeros(256, np.int64)
    channel[list(CLASSES[task])] = range(len(CLASSES[task]))

    def batch_loss() -> torch.Tensor:
        picked = random.integers(len(photos), size=BATCH)
        rgb, truth = _varied(random, photos[picked], labels[picked], task)
        if task == "hand" and random.random() < 0.4:
            rgb, truth = _tiled(random, rgb, truth)
        elif task == "hand" and random.random() < 0.3:  # as narrow as a phone's clip
            narrow = np.s_[:, :, (left := random.integers(33)) : left + rgb.shape[2] - 32]
            rgb, truth = rgb[narrow], truth[narrow]
        return loss_of(scores_of(network, network_input(rgb)), torch.from_numpy(channel[truth]))

    optimise(network, batch_loss, steps, report)


def export(network: SceneNetwork, path: Path) -> None:
    sides = {2: "rows", 3: "columns"}
    torch.onnx.export(
        network.eval(),
        (torch.zeros(1, network.planes, 64, 64),),
        path,
        input_names=["planes"],
        output_names=["scores", "features"],
        dynamic_axes={"planes": sides},
        dynamo=False,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=CLASSES)
    parser.add_argument("--pictures", type=int, default=12_000)
    parser.add_argument("--steps", type=int, default=20_000)
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    args = parser.parse_args()
    torch.manual_seed(0)
    scenes = [training_scene(args.task, seed, SIZES[args.task]) for seed in range(args.pictures)]
    photos, labels = map(np.stack, zip(*scenes, strict=True))
    network = SceneNetwork(len(CLASSES[args.task]))
    train(network, args.task, photos, labels, args.steps, print)
    export(network, args.out / f"{args.task}.onnx")


if __name__ == "__main__":
    main()
