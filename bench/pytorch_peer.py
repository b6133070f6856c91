"""Times PyTorch's FNO: pytorch_peer.py THREADS POINTS WIDTH MODES. Prints seconds, as JSON."""

import copy
import json
import math
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor

sys.path.insert(0, str(Path(__file__).parent.parent / "scripts"))
from pytorch_fno import FNO, Spectral, padding


class MatrixSpectral(Spectral):
    """The same layer with the truncated transform written as matrix products."""

    def __init__(self, width: int, modes: int, length: int) -> None:
        super().__init__(width, modes)
        phase = 2 * math.pi / length * torch.outer(torch.arange(length), torch.arange(modes))
        self.analysis = torch.stack([phase.cos(), -phase.sin()], -1).flatten(1)
        weight = torch.tensor([1.0] + [2.0] * (modes - 1)).repeat_interleave(2) / length
        self.synthesis = (self.analysis * weight).T.contiguous()

    def forward(self, h: Tensor) -> Tensor:
        spectrum = torch.view_as_complex((h @ self.analysis).view(*h.shape[:2], self.modes, 2))
        return torch.view_as_real(self.mix(spectrum)).flatten(2) @ self.synthesis


def with_matrix_transform(usual: FNO, points: int) -> FNO:
    """A copy of a network whose layers are MatrixSpectral."""
    matrix = copy.deepcopy(usual)
    layers = matrix.spec_encoder.spconv_layers
    for i, layer in enumerate(layers):
        layers[i] = MatrixSpectral(len(layer.weights1), layer.modes, points + padding(points))
    matrix.load_state_dict(usual.state_dict())
    return matrix


def median_seconds(work: Callable[[], object]) -> float:
    for _ in range(2):
        work()
    times: list[float] = []
    while len(times) < 5 or sum(times) < 2:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def training_step(network: FNO) -> Callable[[Tensor, Tensor], None]:
    """One step of Adam on a batch's inputs and targets."""
    optimiser = torch.optim.Adam(network.parameters(), fused=True)

    def step(inputs: Tensor, targets: Tensor) -> None:
        optimiser.zero_grad()
        torch.autograd.backward(torch.nn.functional.mse_loss(network(inputs), targets))
        optimiser.step()

    return step


def measure(network: FNO, points: int) -> dict[str, float]:
    inputs, targets, step = torch.randn(32, 3, points), torch.randn(32, 2, points), training_step(network)
    training = median_seconds(lambda: step(inputs, targets))
    with torch.inference_mode():
        return {"step": training, "forward": median_seconds(lambda: network(inputs[:1]))}


def main(threads: int, points: int, width: int, modes: int) -> None:
    torch.set_num_threads(threads)
    usual = FNO(3, 2, width, modes, 4, 1)
    matrix = with_matrix_transform(usual, points)
    probe = torch.randn(1, 3, points)
    torch.testing.assert_close(matrix(probe), usual(probe))
    print(
        json.dumps({"version": torch.__version__, "usual": measure(usual, points), "matrix": measure(matrix, points)})
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
