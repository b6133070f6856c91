"""Eddyline's surrogates as PyTorch modules, and its files as datasets. See docs/python.md."""

import json
from os import PathLike

from safetensors import safe_open

from .data import Realizations, Statistics
from .profiles import ProfilesSurrogate
from .statistics import FirstStatisticsSurrogate, StatisticsSurrogate
from .steps import DiffusionSurrogate, HybridSurrogate, RolloutSurrogate
from .surrogate import Surrogate

__all__ = ["Realizations", "Statistics", "Surrogate", "load"]

FORMAT = 2  # the latest of a model's file

# By the kind and its design.
CLASSES: dict[tuple[str, int], type[Surrogate]] = {
    ("realization", 0): RolloutSurrogate,
    ("mean", 0): RolloutSurrogate,
    ("diffusion", 0): DiffusionSurrogate,
    ("hybrid", 0): HybridSurrogate,
    ("statistics", 0): FirstStatisticsSurrogate,
    ("statistics", 1): StatisticsSurrogate,
    ("profiles", 0): ProfilesSurrogate,
}


def load(path: str | PathLike[str]) -> Surrogate:
    """Reads a model.safetensors of any kind."""
    with safe_open(path, "pt") as file:
        metadata = file.metadata() or {}
    if "eddyline" not in metadata:
        raise ValueError(f"{path} is not an Eddyline model")
    record = json.loads(metadata["eddyline"])
    kind = record["model"]["kind"], record["model"].get("design", 0)
    if int(metadata["eddyline_format"]) > FORMAT or kind not in CLASSES:
        raise ValueError(f"{path} is from a newer Eddyline: install its Python package")
    return CLASSES[kind](str(path), record["settings"])
