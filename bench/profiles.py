"""Judges models of the kind `profiles` on ten shapes from outside the family that they learnt from."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import h5py
import numpy as np
from common import EDDYLINE, ROOT, print_table, timed
from numpy.typing import NDArray

Array = NDArray[np.float64]
REALIZATIONS = 4000
WIDTH, VELOCITY = 0.02, 3.0  # m and m/s: the model has seen neither


class Shape(NamedTuple):
    """A profile over y/D with a range of about 1, and the run that it starts."""

    name: str
    u: Callable[[Array], Array] | None  # None for a measured one, which is in profiles/
    stream: float  # that is added to it
    reynolds: float
    beta: float
    age: float  # t·ΔU/D at the end


def bell(y: Array) -> Array:
    """A Gaussian whose full width at half height is 1."""
    return np.exp2(-4 * y * y)


def error_function(y: Array) -> Array:
    """A shear layer whose vorticity thickness is 1."""
    slope = np.exp(-np.pi * y**2)
    return np.cumsum(slope / slope.sum())


SHAPES = [
    Shape("gaussian-wake", lambda y: -bell(y), 5, 2000, 4, 150),
    Shape("bickley-jet", lambda y: np.cosh(1.763 * y) ** -2, 0, 800, 2, 100),
    Shape("parabolic-jet", lambda y: np.maximum(0, 1 - 4 * y**2), 0, 5000, 1, 150),
    Shape("jet-in-co-flow", lambda y: np.exp(-((2 * y) ** 6)), 0.5, 3000, 3, 60),
    Shape("twin-jets", lambda y: bell(3 * (y - 0.35)) + bell(3 * (y + 0.35)), 0, 4000, 1.5, 80),
    Shape("shear-layer", error_function, 1, 1000, 5, 100),
    Shape("splitter-plate", lambda y: 0.6 * error_function(2 * y) - 0.6 * bell(2 * y + 0.3), 2, 2500, 1, 150),
    Shape("delville-layer", None, 1.17, 3500, 2, 40),
    Shape("hussein-jet", None, 0, 1500, 3, 120),
    Shape("dlr-nozzle", None, 0, 500, 5, 150),
]


def settings(shape: Shape, directory: Path) -> list[str]:
    """Writes the shape's table, and returns the flags that set up its case."""
    if shape.u:
        y = np.linspace(-4, 4, 801)
        u = shape.u(y)
    else:
        lines = (ROOT / f"bench/profiles/{shape.name}.csv").read_text().splitlines()
        y, u = np.loadtxt([line for line in lines if line[0] not in "#y"], delimiter=",").T
    table = directory / f"{shape.name}.csv"
    np.savetxt(table, np.c_[WIDTH * y, VELOCITY * (u + shape.stream)], delimiter=",", header="y,u")

    growth = shape.beta * shape.age
    half_line = 4.5 + 0.8 * np.sqrt(growth) + 0.12 * growth * abs(u[-1] - u[0])
    spacing = min(3.5 * shape.reynolds**-0.75, 0.19 / np.abs(np.diff(u) / np.diff(y)).max())
    values = {
        "flow.kind": "profile",
        "flow.profile": table,
        "flow.viscosity": VELOCITY * WIDTH / shape.reynolds,
        "grid.length": 2 * half_line * WIDTH,
        "grid.points": 2 * int(half_line / spacing) + 1,
        "time.end": shape.age * WIDTH / VELOCITY,
        "time.snapshots": 4,
        "eddies.beta": shape.beta,
    }
    return [f"--set={key}={value}" for key, value in values.items()]


def judge(predicted: h5py.File, truth: h5py.File) -> list[float]:
    """The errors of the mean and of the rms, the reference's noise, and the share within 1.645 errors.

    They are means over 25, 50 and 100 % of the end. The mean is taken less its free stream, and only
    where there is turbulence, so that a shear layer gains nothing from a long line. The share allows
    for the reference's noise.
    """
    rows = []
    for time in (1, 2, 4):
        mean, rms = truth["u_mean"][0, time], truth["u_rms"][0, time]
        miss = predicted["u_mean"][0, time] - mean
        size = np.linalg.norm((mean - (mean[0] + mean[-1]) / 2)[rms > 0.01 * rms.max()])
        within = np.abs(miss) <= 1.645 * np.hypot(predicted["u_mean_error"][0, time], rms / np.sqrt(REALIZATIONS))
        rows.append(
            [
                np.linalg.norm(miss) / size,
                np.linalg.norm(predicted["u_rms"][0, time] - rms) / np.linalg.norm(rms),
                np.linalg.norm(rms) / np.sqrt(REALIZATIONS) / size,
                within[rms > 0.05 * rms.max()].mean(),
            ]
        )
    return list(np.mean(rows, axis=0))


def measure(shape: Shape, models: list[Path], directory: Path) -> list[float]:
    """The median of each figure over the models."""
    flags, reference, prediction = settings(shape, directory), directory / shape.name, directory / "predicted.h5"
    timed(EDDYLINE, "simulate", "jet", "--out", reference, f"--set=ensemble.realizations={REALIZATIONS}", *flags)
    figures = []
    for model in models:
        timed(EDDYLINE, "predict", model, "--out", prediction, *flags)
        with h5py.File(prediction) as predicted, h5py.File(reference / "statistics.h5") as truth:
            figures.append(judge(predicted, truth))
    return list(np.median(figures, axis=0))


def report(shapes: list[Shape], models: list[Path], directory: Path) -> None:
    directory.mkdir(parents=True, exist_ok=True)
    figures = [measure(shape, models, directory) for shape in shapes]
    rows = [[s.name, f"{s.reynolds:g}", f"{s.beta:g}", f"{s.age:g}", *f] for s, f in zip(shapes, figures, strict=True)]
    rows.append(["median", "", "", "", *np.median(figures, axis=0)])
    print_table("shape | Re | β | age | mean | rms | the reference's noise | within 1.645 errors", rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="for the references, which are kept for the next time")
    parser.add_argument("models", type=Path, nargs="+")
    arguments = parser.parse_args()
    report(SHAPES, arguments.models, arguments.directory)
