"""Interpolation and constraints, as the Go code has them, in operations that have gradients."""

import math
from collections.abc import Callable, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

Numbers = float | Sequence[float] | NDArray[np.floating] | Tensor

RMS_UNIT = 0.3  # of a network's rms, over that of its mean


def exact(values: Numbers) -> Tensor:
    """Everything around a network is in float64, so that a free stream costs no accuracy."""
    return torch.as_tensor(values, dtype=torch.float64)


def span(low: float | Tensor, high: float | Tensor, count: int) -> Tensor:
    """Evenly spaced values, with gradients in both ends."""
    return low + (high - low) * torch.linspace(0, 1, count, dtype=torch.float64)


def place(x: Tensor, low: float, high: float) -> Tensor:
    """Maps a positive range onto −1 … 1, by logarithms."""
    return 2 * torch.log(x / low) / math.log(high / low) - 1


def linear(nodes: Tensor, values: Tensor, x: Tensor) -> Tensor:
    """Interpolates between rising nodes, and is flat beyond them."""
    x = x.clamp(nodes[0], nodes[-1])
    above = torch.searchsorted(nodes.detach().contiguous(), x.detach()).clamp(1, len(nodes) - 1)
    share = (x - nodes[above - 1]) / (nodes[above] - nodes[above - 1])
    return values[above - 1] + share * (values[above] - values[above - 1])


def cubic(nodes: Tensor, x: Tensor) -> Tensor:
    """The matrix [x, node] of Lagrange's cubics through the four nearest nodes. It is flat beyond them."""
    count = min(4, len(nodes))
    x = x.clamp(nodes[0], nodes[-1])
    first = (torch.searchsorted(nodes.detach(), x.detach()) - 2).clamp(0, len(nodes) - count)
    indices = first[:, None] + torch.arange(count)
    near = nodes[indices]
    weights = []
    for i in range(count):
        others = [k for k in range(count) if k != i]
        weights.append(((x[:, None] - near[:, others]) / (near[:, i, None] - near[:, others])).prod(1))
    return torch.zeros(len(x), len(nodes), dtype=x.dtype).scatter(1, indices, torch.stack(weights, 1))


def conserve(
    mean: Tensor, rms: Tensor, missing: Callable[[Tensor], Tensor], unit: Tensor, bounds: tuple[Tensor, Tensor] | None
) -> Tensor:
    """Adds what the sum of each profile is missing, mostly where the rms is high and the bounds are far.

    The profiles lie along the last axis. One pass does, unless the bounds cut it short.
    """
    for _ in range(20):
        share, amount = rms + 1e-4 * unit, missing(mean)[..., None]
        if bounds is not None:
            share = share * (mean - bounds[0]) * (bounds[1] - mean)
        mean = mean + amount * share / share.sum(-1, keepdim=True).clamp(min=1e-150)
        mean = mean if bounds is None else mean.clamp(*bounds)
        if missing(mean).abs().max() <= 1e-10 * unit * mean.shape[-1]:
            break
    return mean
