"""Muon for matrices and Adam for the rest, which learns in far fewer steps than Adam alone."""

import torch
from torch import Tensor

_MOMENTUM, _DECAY = 0.9, 0.02


def _orthogonal(matrix: Tensor) -> Tensor:
    """Pushes all singular values towards 1. PyTorch's Muon uses bfloat16, which CPUs crawl at."""
    is_tall = matrix.shape[-2] > matrix.shape[-1]
    wide = matrix.mT if is_tall else matrix
    wide = wide / (wide.norm(dim=(-2, -1), keepdim=True) + 1e-7)
    for _ in range(4):
        gram = wide @ wide.mT
        wide = 3.4445 * wide + (2.0315 * gram @ gram - 4.775 * gram) @ wide
    return wide.mT if is_tall else wide


class Optimiser:
    """Warms up, then slows linearly to a halt after ``steps``."""

    def __init__(
        self, matrices: list[Tensor], others: list[Tensor], steps: int, rate: float
    ) -> None:
        self._momenta = [(matrix, torch.zeros_like(matrix)) for matrix in matrices]
        self._adam = torch.optim.Adam(others, betas=(0.9, 0.99), fused=True)
        self._steps, self._taken, self._rate = steps, 0, rate

    @torch.no_grad()
    def step(self) -> None:
        """Uses up the gradients."""
        self._taken += 1
        rate = self._rate * min(self._taken / 50, 1 - self._taken / (self._steps + 1))
        self._adam.param_groups[0]["lr"] = rate / 3
        self._adam.step()
        self._adam.zero_grad()
        for matrix, momentum in self._momenta:
            if matrix.grad is not None:
                update = matrix.grad.lerp(momentum.lerp_(matrix.grad, 1 - _MOMENTUM), _MOMENTUM)
                flat = update.flatten(1) if update.ndim == 4 else update
                matrix.mul_(1 - rate * _DECAY).sub_(
                    _orthogonal(flat).reshape(matrix.shape), alpha=rate
                )
                matrix.grad = None
