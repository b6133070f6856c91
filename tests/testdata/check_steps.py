"""Repeats in PyTorch the ten Adam steps that a Go test has recorded."""

import sys

import torch
from safetensors.torch import load_file

from pytorch_fno import FNO

record = load_file(sys.argv[1])
inputs, targets = record["inputs"], record["targets"]
before, after = (
    {k.split()[1]: v for k, v in record.items() if k.startswith(moment)} for moment in ("before ", "after ")
)
width, _, modes, _ = before["spec_encoder.spconv_layers.0.weights1"].shape
kernel = before["spec_encoder.conv_layers.0.weight"].shape[2]
network = FNO(inputs.shape[1], targets.shape[1], width, modes, sum("weights1" in k for k in before), kernel)
network.load_state_dict(before)


def gap(got, want):
    return float((got - want).detach().norm() / want.detach().norm())


def flat(tensors):
    return torch.cat([tensors[name].flatten() for name in before])


gaps = {"forward": gap(record["output before"], network(inputs))}
optimiser, losses = torch.optim.Adam(network.parameters(), lr=1e-3), []
for _ in range(10):
    optimiser.zero_grad()
    losses.append(torch.nn.functional.mse_loss(network(inputs), targets))
    losses[-1].backward()
    optimiser.step()
gaps["losses"] = gap(record["losses"], torch.stack(losses))
gaps["weights"] = gap(flat(after), flat(network.state_dict()))
gaps["forward after"] = gap(record["output after"], network(inputs))
print(gaps)
assert gap(flat(before), flat(after)) > 1e-2, "the steps changed nothing"
assert all(value < 1e-4 for value in gaps.values())
