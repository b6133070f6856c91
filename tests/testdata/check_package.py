"""Holds the Python package against what the Go program has written in the working directory."""

import csv
import sys
import unittest
from pathlib import Path

import h5py
import numpy as np
import torch

import eddyline

assert "installed" in eddyline.__file__, eddyline.__file__
OLD = Path(sys.argv[1])


def agrees(name, prediction, path):
    """To 1e-4 of the range of each array, or of the mean that it belongs to."""
    with h5py.File(path) as file:
        names = [key for key in prediction if key not in ("y", "time")]
        assert set(names) >= {key for key in file if key.endswith(("_mean", "_rms")) and "time" not in key}
        worst = 0
        for key in names:
            field = key.split("_")[0]
            size = np.ptp(file["u_mean" if field in ("v", "w") else f"{field}_mean"][0])
            worst = max(worst, np.abs(prediction[key].detach().numpy() - file[key][0]).max() / size)
            assert worst < 1e-4, (name, key, worst)
    print(f"{name} agrees to {worst:.1g}")


def has_true_gradients(name, compute, *inputs):
    """Compares the slope along a random direction with a central difference."""
    generator = torch.Generator().manual_seed(1)
    inputs = [torch.as_tensor(x, dtype=torch.float64).clone().requires_grad_() for x in inputs]
    weights = torch.rand(compute(*inputs).shape, generator=generator, dtype=torch.float64)
    gradients = torch.autograd.grad((weights * compute(*inputs)).sum(), inputs)
    for i, (x, gradient) in enumerate(zip(inputs, gradients, strict=True)):
        step = 1e-7 * x.detach().abs().max() * (0.5 + torch.rand(x.shape, generator=generator, dtype=torch.float64))
        with torch.no_grad():
            above, below = (compute(*inputs[:i], x + sign * step, *inputs[i + 1 :]) for sign in (1, -1))
        difference, slope = (weights * (above - below)).sum() / 2, (gradient * step).sum()
        assert abs(slope / difference - 1) < 2e-3, (name, i, slope, difference)


def load(run):
    return eddyline.load(f"{run}/model.safetensors")


agrees("mean", load("mean").predict(velocity=5.5), "mean.h5")
agrees("realization", load("realization").predict(), "realization.h5")
agrees("statistics", load("jets").predict(velocity=5.5), "jets.h5")
agrees("any time", load("jets")(velocity=5.5, times=[0.001, 0.0234, 0.04], extrapolate=True), "times.h5")
agrees("channel", load("channel").predict(re_tau=110), "channel.h5")
agrees("couette", load("couette").predict(heat_schmidt=0.8), "couette.h5")
agrees("mixing layer", load("mixing-layer").predict(velocity=5.5), "mixing-layer.h5")
agrees("wake", load("wake-flow").predict(velocity=5.5), "wake-flow.h5")
agrees("pipe", load("pipe").predict(re_tau=110), "pipe.h5")
agrees("round jet", load("round-jet").predict(velocity=1.1), "round-jet.h5")
agrees("table", load("profile").predict(viscosity=5e-5), "profile.h5")
agrees("plates", load("plates").predict(u_upper_wall=0.02, T_lower_flux=0), "plates.h5")
agrees("first design", load(OLD / "format2/channel").predict(re_tau=45), "old.h5")
with h5py.File("wake.h5") as file:
    y, u = np.loadtxt("wake.csv", delimiter=",", skiprows=1).T
    wake = {"times": file["time"][:], "viscosity": 4e-5, "beta": 2, "at": file["y"][:]}
    agrees("profiles", load("profiles").predict(y, u, **wake), "wake.h5")
    del wake["beta"]
    agrees("its shape's constants", load("profiles").predict(y, u, **wake, extrapolate=True), "shaped.h5")

# The errors of a replay are all that Go writes of one.
for kind in ("diffusion", "hybrid"):
    kept = eddyline.Realizations("mean")
    item = next(i for i, at in enumerate(kept.items) if at == (1, 0))
    truth = kept[item]
    got = load(kind).predict(velocity=truth["velocity"], eddies=kept.eddies(item))["u"]
    with open(f"{kind}/errors.csv") as file:
        rows = [row for row in csv.DictReader(file) if (row["comparison"], row["field"]) == ("held_out", "u")]
    errors = (got - truth["u"]).norm(dim=1) / truth["u"].norm(dim=1)
    assert np.abs(errors.detach().numpy() - [float(row["error"]) for row in rows]).max() < 1e-4, kind
    model = load(kind).double()
    has_true_gradients(kind, lambda v, m=model, e=kept.eddies(item): m.predict(velocity=v, eddies=e)["u"], 5.5)  # noqa: B008

mean, jets, channel, profiles = (load(run).double() for run in ("mean", "jets", "channel", "profiles"))
start = mean.predict(velocity=5.5)["u_mean"][0].detach()
has_true_gradients("mean", lambda v: mean.predict(velocity=v)["u_mean"], 5.5)
has_true_gradients("mean", lambda profile: mean.predict(profile=profile)["u_mean"], start)
has_true_gradients("statistics", lambda v, t: jets.predict(velocity=v, times=t)["u_rms"], 5.5, [0.011, 0.021])
has_true_gradients("channel", lambda re_tau: channel.predict(re_tau=re_tau)["u_mean"], 110)
has_true_gradients(
    "profiles", lambda u, nu, b: profiles.predict(y, u, [0.01, 0.03], nu, b)["u_mean"], u + 1e-3 * y, 4e-5, 2
)

for message, call in {
    "outside the training range": lambda: jets.predict(velocity=9),
    "give a value for velocity": lambda: jets.predict(),
    "not a parameter": lambda: jets.predict(velocity=5, velocty=5),
    "at width = 0.008 only": lambda: jets.predict(velocity=5, width=0.01),
    "rises and falls": lambda: profiles.predict(y, np.sin(1000 * y) * (abs(y) < 0.02), 0.01, 4e-5),
}.items():
    with unittest.TestCase().assertRaisesRegex(ValueError, message):
        call()

batch = next(iter(torch.utils.data.DataLoader(eddyline.Statistics("mean"), batch_size=3, num_workers=1)))
with h5py.File("mean/statistics.h5") as file:
    assert np.array_equal(batch["u_rms"], file["u_rms"]) and batch["velocity"].tolist() == [4, 5, 6]
assert len(kept) == 15 and len(kept.eddies(item)["step"]) == truth["eddy_count"] > 0
