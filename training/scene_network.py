"""A small U-Net that tells lit surface, shadow and hand apart."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

PLANES = 5
WIDTHS = (12, 24, 40, 64, 80)


def _layer(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Sequential:
    padding = (size - stride + 1) // 2
    convolution = nn.Conv2d(inputs, outputs, size, stride, padding, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class _Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.layer = _layer(width, width)

    def forward(self, features: Tensor) -> Tensor:
        return features + self.layer(features)


class SceneNetwork(nn.Module):
    """From a picture's planes to class scores per pixel, and features at quarter size."""

    def __init__(self, classes: int, planes: int = PLANES) -> None:
        super().__init__()
        self.planes, steps = planes, list(pairwise(WIDTHS))
        self.stem = _layer(planes, WIDTHS[0], 4, 2)
        self.down = nn.ModuleList(
            nn.Sequential(_layer(fine, coarse, 3, 2), _Residual(coarse)) for fine, coarse in steps
        )
        self.whole = nn.Conv2d(WIDTHS[-1], WIDTHS[-1], 1)
        self.middle = _Residual(WIDTHS[-1])
        self.narrow = nn.ModuleList(_layer(coarse, fine, 1) for fine, coarse in steps[::-1])
        self.up = nn.ModuleList(_layer(fine, fine) for fine, _ in steps[::-1])
        self.head = nn.Conv2d(WIDTHS[0], 4 * classes, 1)

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        skips = [self.stem(planes)]
        for down in self.down:
            skips.append(down(skips[-1]))
        deepest = skips.pop()
        levels = [self.middle(deepest + self.whole(deepest).mean((2, 3), keepdim=True))]
        for narrow, up in zip(self.narrow, self.up, strict=True):
            coarse = functional.interpolate(narrow(levels[-1]), scale_factor=2.0)
            levels.append(up(coarse + skips.pop()))
        return torch.pixel_shuffle(self.head(levels[-1]), 2), levels[-2]
