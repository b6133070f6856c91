"""One case of a model's flow: its parameters, its grid and its initial state."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from .numerics import exact, linear, span

VELOCITIES = ["u", "v", "w"]
WALL_LAYER = 31.25  # the thickness of a flow between walls, in wall units


def top_hat(y: Tensor, width: Tensor, edge: Tensor) -> Tensor:
    return (torch.tanh((y + width / 2) / edge) - torch.tanh((y - width / 2) / edge)) / 2


@dataclass
class Case:
    """The model's settings, with a value for each parameter that was given."""

    settings: dict[str, Any]
    given: dict[str, Tensor]
    points: int
    profile: Tensor | None = None  # [field, point], in place of the flow's own initial state
    stretch: float = 0  # above 0 the nodes crowd towards the ends, and below 0 towards the middle

    def __getitem__(self, name: str) -> Tensor:
        if name in self.given:
            return self.given[name]
        return exact(next(section[name] for section in self.settings.values() if name in section))

    @property
    def flow(self) -> dict[str, Any]:
        return dict(self.settings["flow"])

    @property
    def fields(self) -> list[str]:
        return VELOCITIES[: self.flow["components"]] + [scalar["name"] for scalar in self.flow["scalars"]]

    @property
    def length(self) -> float:
        return float(self.settings["grid"].get("length", 2))

    @property
    def y(self) -> Tensor:
        if self.stretch == 0:
            return span(-self.length / 2, self.length / 2, self.points)
        shape = torch.tanh if self.stretch > 0 else torch.sinh
        return self.length / 2 * shape(span(-self.stretch, self.stretch, self.points)) / shape(exact(self.stretch))

    @property
    def spacing(self) -> float:
        return self.length / (self.points - 1)

    @property
    def snapshots(self) -> int:
        return int(self.settings["time"]["snapshots"])

    @property
    def end(self) -> float:
        return float(self.settings["time"]["end"])

    def column(self, name: str) -> Tensor:
        """A column of flow.profile on the line, or zeros."""
        table = self.flow.get("profile", {})
        if name not in table:
            return torch.zeros_like(self.y)
        return linear(exact(table["y"]), exact(table[name]), self.y)

    def velocity(self, name: str) -> Tensor:
        kind, y = self.flow["kind"], self.y
        if name == "u" and kind == "jet":
            return self["velocity"] * top_hat(y, self["width"], 0.1 * self["width"])
        if name == "u" and kind == "round-jet":
            return self["co_flow"] + self["velocity"] * top_hat(y, self["width"], 0.05 * self["width"])
        if name == "u" and kind == "mixing-layer":
            return self["velocity"] / 2 * torch.tanh(2 * y / self["width"])
        if name == "u" and kind == "wake":
            return self["free_stream"] - self["velocity"] * torch.exp2(-((2 * y / self["width"]) ** 2))
        if kind == "random":
            raise ValueError("Python cannot draw the flow `random`: give the initial state as `profile`")
        return self.column(name)

    def table_velocities(self) -> list[Tensor]:
        return [exact(self.flow["profile"][name]) for name in VELOCITIES if name in self.flow["profile"]]

    def scale(self) -> Tensor:
        """The flow's velocity scale, if it has no walls of the user's own."""
        if "re_tau" in self.flow:
            return 2.5 * torch.log1p(self["re_tau"]) + 5.5
        if "free_stream" in self.flow:
            return torch.maximum(self["free_stream"], self["velocity"])
        if "velocity" in self.flow:
            return self["velocity"]
        return torch.cat(self.table_velocities()).abs().max()

    def thickness(self) -> Tensor:
        if "width" in self.flow:
            return self["width"]
        if "re_tau" in self.flow:
            return WALL_LAYER / self["re_tau"]
        if "reynolds" in self.flow:  # by the law of the wall
            reynolds = self["reynolds"]
            friction = laminar = reynolds.rsqrt()
            for _ in range(20):
                friction = torch.maximum(laminar, 1 / (torch.log((friction * reynolds).clamp(min=11)) / 0.41 + 5))
            return WALL_LAYER / (reynolds * friction)
        columns, steps = torch.stack(self.table_velocities()), exact(self.flow["profile"]["y"]).diff()
        thickness = 5 * (columns.amax(1) - columns.amin(1)).max() / (columns.diff().abs() / steps).max()
        has_walls = any(self.flow.get(name) for name in VELOCITIES)
        return thickness.nan_to_num(self.length).clamp(max=self.length) if has_walls else thickness

    def scalar(self, scalar: dict[str, Any], scale: Tensor) -> Tensor:
        def value(key: str, default: float) -> Tensor:
            return exact(self.given.get(f"{scalar['name']}_{key}", scalar.get(key, default)))

        return value("initial_offset", 0) + value("initial_gain", 1) * self.scalar_shape(scalar, scale)

    def scalar_shape(self, scalar: dict[str, Any], scale: Tensor) -> Tensor:
        match scalar["profile"]:
            case "flow":
                u = self.velocity("u")
                return (u - u[0]) / (-self["velocity"] if "free_stream" in self.flow else scale)
            case "step":
                return 0.5 + 0.5 * torch.tanh(2 * self.y / self.thickness())
            case "linear":
                return 0.5 + self.y / self.length
            case "uniform":
                keys = [key for key in ("lower_wall", "upper_wall") if key in scalar]
                walls = [self.given.get(f"{scalar['name']}_{key}", scalar[key]) for key in keys]
                return exact(sum(walls) / max(1, len(walls))).expand(self.points)
        return self.column(scalar["name"])

    def initial(self, scale: Tensor | None = None) -> Tensor:
        """The fields at t = 0, as [field, point]. A wall that holds a value has not yet set its node."""
        if self.profile is not None:
            return self.profile
        velocities = [self.velocity(name) for name in self.fields[: self.flow["components"]]]
        scalars = [self.scalar(one, self.scale() if scale is None else scale) for one in self.flow["scalars"]]
        return torch.stack(velocities + scalars)
