"""What all kinds of surrogate share."""

import math
import tomllib
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

import pytorch_fno

from .case import Case
from .numerics import Numbers, exact, span

Prediction = dict[str, Tensor]


class Surrogate(nn.Module):
    """A trained model. `network` is its FNO, and `predict` does what `eddyline predict` does for one case."""

    def __init__(self, path: str, settings: str) -> None:
        super().__init__()
        self.network, self.record = pytorch_fno.load(path)
        self.settings: dict[str, Any] = tomllib.loads(settings)
        self.kind: str = self.record["kind"]

    @property
    def ranges(self) -> dict[str, tuple[float, float]]:
        """The lowest and the highest value of each parameter that varied in training."""
        sections = dict(self.settings)
        for scalar in self.settings["flow"]["scalars"]:
            sections[scalar["name"]] = {f"{scalar['name']}_{key}": value for key, value in scalar.items()}
        ranges = {}
        for known in self.record["ranges"] or []:
            name = known["name"]
            swept = next((section[name] for section in sections.values() if name in section), None)
            is_sampled = isinstance(swept, dict) and "count" not in swept  # it then stands for its whole range
            ends = sorted([swept["from"], swept["to"]]) if swept and is_sampled else [known["low"], known["high"]]
            ranges[name] = (ends[0], ends[1])
        return ranges

    def forward(self, *arguments: Any, **keywords: Any) -> Prediction:  # noqa: ANN401
        """The same as `predict`."""
        return self.predict(*arguments, **keywords)

    def predict(self, *arguments: Any, **keywords: Any) -> Prediction:  # noqa: ANN401
        """Returns `y`, `time`, and arrays along [time, y] under the names of the files."""
        raise NotImplementedError

    def evaluate(self, *channels: Tensor) -> Tensor:
        """Runs the network on channels that broadcast to [sample, point]."""
        weight = next(self.network.parameters())
        shape = np.broadcast_shapes((1, self.record["network"]["points"]), *(c.shape for c in channels))
        outputs: Tensor = self.network(torch.stack([channel.expand(shape) for channel in channels], 1).to(weight))
        return outputs.to(channels[0])

    def case(self, parameters: dict[str, Numbers], extrapolate: bool, profile: Numbers | None = None) -> Case:
        """Checks the parameters. With a profile of the user's own, those that only shape one may be left out."""
        given = {name: exact(value) for name, value in parameters.items()}
        ranges = self.ranges
        fixed = {name: float(value) for name, value in self.record["fixed"].items()}
        for name, value in given.items():
            if name not in ranges and name not in fixed:
                raise ValueError(f"{name} is not a parameter of this model, which has {', '.join(ranges) or 'none'}")
            check_range(name, value, *ranges.get(name, (fixed.get(name, 0.0),) * 2), extrapolate and name in ranges)
        unneeded = {"velocity", "width"} if profile is not None else set()
        if lacking := sorted(ranges.keys() - given.keys() - unneeded):
            raise ValueError(f"give a value for {', '.join(lacking)}")

        points = self.record.get("frame", self.record["network"])["points"]
        case = Case(self.settings, {name: exact(value) for name, value in fixed.items()} | given, points)
        case.stretch = self.record.get("frame", {}).get("stretch", 0)
        if profile is not None:
            fields = exact(profile).reshape(-1, exact(profile).shape[-1])
            if fields.shape[1] != points or len(fields) > len(case.fields):
                raise ValueError(f"a profile must have {points} points, and at most the fields {case.fields}")
            case.profile = torch.cat([fields, fields.new_zeros(len(case.fields) - len(fields), points)])
        return case

    def conditions(self, case: Case, left_out: tuple[str, ...] = ()) -> list[Tensor]:
        """Each swept parameter about the middle of its range, in the order of their names."""
        inputs = []
        for known in self.record["ranges"] or []:
            name, low, high = known["name"], known["low"], known["high"]
            if name in left_out:
                continue
            x = case[name]
            inputs.append(torch.log(x / math.sqrt(low * high)) if low > 0 else (x - low) / (high - low) - 0.5)
        return inputs


def check_range(name: str, value: Tensor, low: float, high: float, extrapolate: bool) -> None:
    if value.ndim > 0:
        raise ValueError(f"{name} must be a single number: predict one case at a time")
    x = value.item()
    is_near_an_end = math.isclose(x, low, rel_tol=1e-6) or math.isclose(x, high, rel_tol=1e-6)
    if low <= x <= high or is_near_an_end or extrapolate:
        return
    if low == high:
        raise ValueError(f"the model was trained at {name} = {low:g} only, and knows nothing of {x:g}")
    raise ValueError(
        f"{name} = {x:g} is outside the training range, {low:g} to {high:g}: extrapolate=True predicts it all the same"
    )


def checked_times(times: Numbers | None, case: Case, extrapolate: bool) -> Tensor:
    """The snapshots, or the times that are asked for."""
    if times is None:
        return span(0, case.end, case.snapshots + 1)
    wanted = exact(times).reshape(-1)
    for time in wanted[wanted != 0]:
        check_range("time", time, case.end / case.snapshots, case.end, extrapolate and time.item() > 0)
    return wanted


def named(fields: list[str], suffix: str, values: list[Tensor] | Tensor) -> Prediction:
    return {field + suffix: one for field, one in zip(fields, values, strict=True)}


def expected_errors(
    record: dict[str, Any], fields: list[str], prediction: Prediction, places: Tensor, difficulty: Tensor
) -> Prediction:
    """X_error of each mean and rms. The places, from −1 to 1, say which stage each time is in."""
    errors = {}
    for index, field in enumerate(fields):
        mean, rms = prediction["u_mean" if field in ("v", "w") else f"{field}_mean"], prediction[f"{field}_rms"]
        shape = rms + (0.25 * rms.amax(1) + 0.05 * (mean.amax(1) - mean.amin(1)))[:, None]
        for moment in ("mean", "rms"):
            factors = exact(record["uncertainty"][moment][index])
            stages = ((places + 1) / 2 * len(factors)).clamp(0, len(factors) - 1).long()
            factor = torch.where(prediction["time"] > 0, difficulty * factors[stages], 0)
            errors[f"{field}_{moment}_error"] = factor[:, None] * shape
    return errors
