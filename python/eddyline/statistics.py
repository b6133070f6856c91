"""The kind `statistics`: from a time and the parameters straight to the moments."""

from typing import Any

import torch
from torch import Tensor

from .case import Case
from .numerics import RMS_UNIT, Numbers, conserve, cubic, exact, place
from .surrogate import Prediction, Surrogate, checked_times, expected_errors, named

CLOSED, FIXED_VALUE, FIXED_FLUX = range(3)  # the kinds of end


def place_times(times: Tensor, case: Case) -> Tensor:
    """A time of 0 is given another place, as its prediction is the initial state."""
    return place(torch.where(times > 0, times, case.end), case.end / case.snapshots / 2, case.end)


class Field:
    """One field of a case. Its mean is base + gain·g for the network's output g."""

    def __init__(self, known: dict[str, Any], case: Case, initial: Tensor, unit: Tensor, layer: Tensor) -> None:
        name, self.unit, self.spacing = known["name"], unit, case.spacing
        self.source = case.given.get(f"{name}_source", exact(known["source"]))
        self.walls: dict[int, Tensor] = {}  # by their node
        self.fluxes: dict[int, Tensor] = {}
        for node, side, end in zip((0, case.points - 1), ("lower", "upper"), known["ends"], strict=True):
            if end["kind"] == FIXED_VALUE:
                self.walls[node] = case.given.get(f"{name}_{side}_wall", exact(end["value"]))
            elif end["kind"] == FIXED_FLUX:
                self.fluxes[node] = case.given.get(f"{name}_{side}_flux", exact(end["value"]))

        nodes = torch.arange(case.points)
        self.initial, self.gain = initial, unit.expand(case.points)
        for node, value in self.walls.items():
            distance = (case.y - case.y[node]).abs()
            self.initial = torch.where(nodes == node, value, self.initial)
            self.gain = self.gain * distance / (distance + layer)
        ends = list(self.walls.values()) or [(initial[0] + initial[-1]) / 2]
        self.base = ends[0] + (ends[-1] - ends[0]) * (case.y / case.length + 0.5)
        is_driven = any(value != 0 for value in [self.source, *self.fluxes.values()])
        self.bounds = None if is_driven else (self.initial.min(), self.initial.max())

    def hold(self, mean: Tensor) -> Tensor:
        return mean if self.bounds is None else mean.clamp(*self.bounds)

    def mean(self, output: Tensor, rms: Tensor, times: Tensor, has_budget: bool) -> Tensor:
        """Keeps the bounds and, unless a wall holds a value, the budget."""
        mean = self.hold(self.base + self.gain * output)
        if self.walls or not has_budget:
            return mean
        cells = torch.ones_like(self.initial)
        cells[list(self.fluxes)] = 0.5
        inflow = self.source * cells.sum() + sum(self.fluxes.values()) / self.spacing
        return conserve(mean, rms, lambda mean: (self.initial - mean) @ cells + inflow * times, self.unit, self.bounds)


class StatisticsSurrogate(Surrogate):
    def predict(self, times: Numbers | None = None, extrapolate: bool = False, **parameters: Numbers) -> Prediction:
        """Gives each field's mean and rms, and their expected errors, at the snapshots or at some times."""
        frame, case = self.record["frame"], self.case(parameters, extrapolate)
        times = checked_times(times, case, extrapolate)
        inputs = [
            ((case[c["name"]].log() if c["log"] else case[c["name"]]) - c["centre"]) / c["width"]
            for c in frame["conditions"] or []
        ]

        def scale(law: list[float]) -> Tensor:
            return torch.exp(exact(law) @ torch.stack([exact(1), *inputs]))

        # The network is evaluated at the knots, and at any time outside them.
        knots = exact(frame["times"])
        is_outside = (times > 0) & ((times < knots[0]) | (times > knots[-1]))
        evaluated = torch.cat([knots, times[is_outside]])
        own_rows = torch.eye(len(times), dtype=times.dtype)[:, is_outside]
        in_time = torch.cat([cubic(knots, times) * ~is_outside[:, None], own_rows], 1)
        outputs = self.evaluate(place_times(evaluated, case)[:, None], *inputs)
        outputs = outputs @ cubic(exact(frame["nodes"]), case.y / scale(frame["length"])).T

        prediction = {"y": case.y, "time": times}
        initial, is_start = case.initial(scale(frame["scale"])), (times == 0)[:, None]
        for i, known in enumerate(frame["fields"]):
            field = Field(known, case, initial[i], scale(known["unit"]), scale(frame["wall_layer"]))
            gain = RMS_UNIT * self.record["uncertainty"]["gains"][i] * field.gain
            rms = (gain * mirrored(outputs[:, 2 * i + 1], abs(known["parity"]))).clamp(min=0)
            mean = torch.zeros_like(rms)
            if known["has_mean"]:
                output = mirrored(outputs[:, 2 * i], known["parity"])
                mean = field.mean(output, rms, evaluated, not frame.get("unbudgeted"))
            prediction[f"{known['name']}_mean"] = torch.where(is_start, field.initial, field.hold(in_time @ mean))
            prediction[f"{known['name']}_rms"] = torch.where(is_start, 0, (in_time @ rms).clamp(min=0))
        return prediction | expected_errors(self.record, case.fields, prediction, place_times(times, case), exact(1))


def mirrored(profiles: Tensor, parity: int) -> Tensor:
    """With a parity of ±1, the lower half of each profile follows from the upper."""
    if parity == 0:
        return profiles
    points = profiles.shape[-1]
    upper, middle = profiles[:, (points + 1) // 2 :], profiles[:, points // 2 : (points + 1) // 2]
    return torch.cat([parity * upper.flip(1), middle * (parity > 0), upper], 1)


class FirstStatisticsSurrogate(Surrogate):
    """The first design of the kind, whose network works on every node."""

    def predict(self, times: Numbers | None = None, extrapolate: bool = False, **parameters: Numbers) -> Prediction:
        """Gives each field's mean and rms, at the snapshots or at some times."""
        case = self.case(parameters, extrapolate)
        times, initial, components = checked_times(times, case, extrapolate), case.initial(), case.flow["components"]
        channels = [initial[0] / case.scale(), place_times(times, case)[:, None], *self.conditions(case)]
        outputs = list(self.evaluate(*channels).unbind(1))
        is_mirrored = [torch.allclose(profile, profile.flip(0), rtol=1e-9, atol=1e-12) for profile in initial]

        def take(field: int) -> Tensor:
            unit = case.scale() if field < components else initial[field].abs().max()
            output = unit * outputs.pop(0)
            return (output + output.flip(1)) / 2 if all(is_mirrored[:components]) and is_mirrored[field] else output

        is_start, fields = (times == 0)[:, None], range(len(initial))
        has_mean = [field == 0 or field >= components or initial[field].any() for field in fields]
        means = [torch.where(is_start, initial[f], take(f) if has_mean[f] else 0 * initial[f]) for f in fields]
        rms = [torch.where(is_start, 0, 0.2 * take(field).clamp(min=0)) for field in fields]
        return {"y": case.y, "time": times} | named(case.fields, "_mean", means) | named(case.fields, "_rms", rms)
