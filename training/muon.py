"""Muon (Jordan et al., 2024) for convolutions. PyTorch's own takes only matrices."""

import torch
from torch import Tensor


class Muon(torch.optim.Optimizer):
    """Momentum whose step is made orthogonal. A small network gets as far in a fraction of Adam's steps."""

    def __init__(self, weights: list[Tensor], rate: float | Tensor, decay: float) -> None:
        super().__init__(weights, {"lr": rate, "decay": decay})

    @torch.no_grad()
    def step(self) -> None:
        for group in self.param_groups:
            for weight in group["params"]:
                momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight)).lerp_(weight.grad, 0.08)
                step = _orthogonal(weight.grad.lerp(momentum, 0.92).reshape(len(weight), -1))
                weight.mul_(1 - group["lr"] * group["decay"]).sub_(step.view(weight.shape) * group["lr"])


def _orthogonal(matrix: Tensor) -> Tensor:
    """Five Newton-Schulz steps, with the paper's coefficients."""
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = 3.4445 * matrix + (-4.775 * gram + 2.0315 * gram @ gram) @ matrix
    return matrix
