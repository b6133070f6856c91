"""Eddyline's network in PyTorch, with the parameter names of NVIDIA PhysicsNeMo.

`load` reads a model.safetensors, and `rollout` runs one of kind `mean` or `realization`.
The tests and the benchmarks use this file as the independent reference.
"""

import json
from typing import Any

import torch
from safetensors import safe_open
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional


def holder(**modules: nn.Module) -> nn.ModuleDict:
    """A level in the parameters' names."""
    return nn.ModuleDict(modules)


def padding(points: int) -> int:
    """The zeros that follow the line in the Fourier layers."""
    return round(8 * points / 1001)


def physicsnemo_arguments(model: dict[str, Any]) -> dict[str, int]:
    """The arguments of physicsnemo.models.fno.FNO for a model's weights. Its own defaults differ."""
    network = model["network"]
    if network["kernel"] != 1:
        raise ValueError("PhysicsNeMo's FNO has no bypass wider than one point")
    return {
        "dimension": 1,
        "in_channels": network["inputs"],
        "out_channels": network["outputs"],
        "latent_channels": network["width"],
        "decoder_layer_size": network["width"],
        "num_fno_layers": network["layers"],
        "num_fno_modes": network["modes"],
        "padding": padding(network["points"]),
    }


class Spectral(nn.Module):
    """irfft(W·rfft(h)) on the lowest modes."""

    def __init__(self, width: int, modes: int) -> None:
        super().__init__()
        self.modes = modes
        self.weights1 = nn.Parameter(torch.rand(width, width, modes, 2) / width**2)

    def mix(self, spectrum: Tensor) -> Tensor:
        return torch.einsum("bik,iok->bok", spectrum, torch.view_as_complex(self.weights1))

    def forward(self, h: Tensor) -> Tensor:
        values: Tensor = torch.fft.irfft(self.mix(torch.fft.rfft(h)[..., : self.modes]), n=h.shape[-1])
        return values


class FNO(nn.Module):
    """Maps [sample, inputs, point] to [sample, outputs, point]."""

    def __init__(self, inputs: int, outputs: int, width: int, modes: int, layers: int, kernel: int) -> None:
        super().__init__()
        self.spec_encoder: Any = holder(
            lift_network=nn.ModuleList(
                [
                    holder(conv=nn.Conv1d(inputs + 1, width // 2, 1)),
                    nn.GELU(),
                    holder(conv=nn.Conv1d(width // 2, width, 1)),
                ]
            ),
            spconv_layers=nn.ModuleList(Spectral(width, modes) for _ in range(layers)),
            conv_layers=nn.ModuleList(nn.Conv1d(width, width, kernel, padding=kernel // 2) for _ in range(layers)),
        )
        self.decoder_net: Any = holder(
            layers=nn.ModuleList([holder(linear=nn.Linear(width, width))]),
            final_layer=holder(linear=nn.Linear(width, outputs)),
        )

    def forward(self, x: Tensor) -> Tensor:
        encoder, decoder, points = self.spec_encoder, self.decoder_net, x.shape[-1]
        first, gelu, second = encoder.lift_network
        coordinate = torch.linspace(0, 1, points, device=x.device).expand(len(x), 1, points)
        h = second.conv(gelu(first.conv(torch.cat([x, coordinate], 1))))
        h = functional.pad(h, (0, padding(points)))
        for spectral, bypass in zip(encoder.spconv_layers, encoder.conv_layers, strict=True):
            h = spectral(h) + bypass(h)
            if bypass is not encoder.conv_layers[-1]:
                h = gelu(h)
        h = functional.silu(decoder.layers[0].linear(h[..., :points].mT))
        output: Tensor = decoder.final_layer.linear(h).mT
        return output


def load(path: str) -> tuple[FNO, dict[str, Any]]:
    """Returns the network of a model file, and the record of its scales and ranges."""
    with safe_open(path, "pt") as file:
        model = json.loads(file.metadata()["eddyline"])["model"]
    network = FNO(**{key: value for key, value in model["network"].items() if key != "points"})
    network.load_state_dict(load_file(path))
    return network, model


@torch.no_grad()
def rollout(network: FNO, model: dict[str, Any], initial: Tensor, snapshots: int) -> Tensor:
    """Maps the initial [field, point] in m/s to [time, field, point].

    A model that was trained over more than velocity and width needs further inputs: see docs/surrogates.md.
    """
    states = [initial]
    for snapshot in range(snapshots):
        time = torch.full_like(initial[:1], snapshot / snapshots)
        inputs = torch.cat([states[-1] / model["velocity"], time]).float()
        states.append(states[-1] + model["increment"] * network(inputs[None])[0])
    return torch.stack(states)
