"""The kinds that step through time: `realization`, `mean`, `diffusion` and `hybrid`."""

import math
from collections.abc import Mapping

import torch
from torch import Tensor

from .case import Case
from .numerics import Numbers, exact, span
from .surrogate import Prediction, Surrogate, named

Eddies = Mapping[str, Tensor]  # the columns of realizations.h5, as `Realizations` gives them


def over_time(case: Case, suffix: str, states: list[Tensor]) -> Prediction:
    coordinates = {"y": case.y, "time": span(0, case.end, case.snapshots + 1)}
    return coordinates | named(case.fields, suffix, torch.stack(states, 1))


class RolloutSurrogate(Surrogate):
    def predict(self, profile: Numbers | None = None, extrapolate: bool = False, **parameters: Numbers) -> Prediction:
        """Gives the means at the snapshots. A profile is u, or [field, point], on the model's grid."""
        case = self.case(parameters, extrapolate, profile)
        states, conditions = [self.with_walls(case)], self.conditions(case, left_out=("velocity", "width"))
        for snapshot in range(case.snapshots):
            scaled = states[-1] / self.record["velocity"]
            increments = self.evaluate(*scaled, exact(snapshot / case.snapshots), *conditions)[0]
            states.append(states[-1] + self.record["increment"] * increments)
        return over_time(case, "_mean", states)

    @staticmethod
    def with_walls(case: Case) -> Tensor:
        """The initial state, in which the end nodes have the speeds of any walls."""
        state, kind = case.initial().clone(), case.flow["kind"]
        for node, side, speed in [(0, "lower", -1), (-1, "upper", 1)]:
            own = [case.flow.get(name, {}) for name in case.fields]
            if kind not in ("channel", "couette") and not any(key.startswith(side) for keys in own for key in keys):
                continue
            for field, (name, keys) in enumerate(zip(case.fields, own, strict=True)):
                if f"{side}_flux" not in keys:
                    usual = speed if kind == "couette" and name == "u" else 0
                    state[field, node] = case.given.get(f"{name}_{side}_wall", keys.get(f"{side}_wall", usual))
        return state


def stir(state: Tensor, start: int, size: int, signs: Tensor, alpha: Tensor) -> Tensor:
    """Applies one eddy to [component, point], as docs/model.md describes."""
    j, third = torch.arange(size), size // 3
    later = torch.where(j < 2 * third, 6 * third - 2 - 3 * j, 3 * j - 6 * third + 2)
    source = torch.where(j < third, 3 * j, later)
    mapped, kernel = state[:, start + source], (j - source).to(state)
    p = mapped @ kernel / size**2
    kept = (1 - alpha) * p**2 + alpha / (len(state) - 1) * (p @ p - p**2)
    amplitudes = 27 / (4 * (size - 3)) * (signs * kept.clamp(min=1e-300).sqrt() - p)
    return torch.cat([state[:, :start], mapped + amplitudes[:, None] * kernel, state[:, start + size :]], 1)


class Log:
    """Recorded eddies, which are applied in order."""

    def __init__(self, eddies: Eddies | None, case: Case) -> None:
        self.alpha = case["alpha"]
        self.left = []
        if eddies is not None:
            signs = torch.stack([eddies[f"sign_{name}"] for name in case.fields], 1)
            columns = [eddies[name].tolist() for name in ("step", "start", "size")]
            self.left = list(zip(*columns, signs, strict=True))[::-1]

    def next_step(self) -> float:
        return float(self.left[-1][0]) if self.left else math.inf

    def stir(self, state: Tensor, step: int) -> Tensor:
        """Applies those up to a step."""
        while self.next_step() <= step:
            _, start, size, signs = self.left.pop()
            state = stir(state, start, size, signs, self.alpha)
        return state


class LearnedDiffusion(Surrogate):
    def predict(
        self,
        profile: Numbers | None = None,
        eddies: Eddies | None = None,
        extrapolate: bool = False,
        **parameters: Numbers,
    ) -> Prediction:
        """Gives the realization that has some recorded eddies, or none, as `u`, `v` and so on."""
        case = self.case(parameters, extrapolate, profile)
        length = case["viscosity"] * case.end / case.snapshots / case.spacing**2  # of an interval, as ν·Δt/Δy²
        steps = max(1, math.ceil(length.item() / case["diffusion_number"].item() - 1e-9))
        states, log = [case.initial()], Log(eddies, case)
        for snapshot in range(case.snapshots):
            states.append(self.interval(states[-1], log, range(snapshot * steps, (snapshot + 1) * steps), length))
        return over_time(case, "", states)

    def interval(self, state: Tensor, log: Log, steps: range, length: Tensor) -> Tensor:
        raise NotImplementedError


class DiffusionSurrogate(LearnedDiffusion):
    def interval(self, state: Tensor, log: Log, steps: range, length: Tensor) -> Tensor:
        increments = self.evaluate(*(state / self.record["velocity"]), length)[0]
        return log.stir(state + self.record["increment"] * increments, steps[-1])


class HybridSurrogate(LearnedDiffusion):
    def interval(self, state: Tensor, log: Log, steps: range, length: Tensor) -> Tensor:
        r, step = length / len(steps), steps.start
        most = max(1, int(2 / r.item()))  # steps of one evaluation
        while step < steps.stop:
            state = log.stir(state, step)
            count = int(min(log.next_step(), steps.stop, step + most)) - step
            curvature = torch.nn.functional.pad(state.diff(), (1, 1)).diff()
            largest = curvature.abs().amax(1, keepdim=True).clamp(min=1e-100)
            state = state + largest * r * count * self.evaluate(curvature / largest, r * count, r)[:, 0]
            step += count
        return state
