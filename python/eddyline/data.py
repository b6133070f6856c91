"""A run's HDF5 files as PyTorch datasets. They read one item at a time, so any size fits in memory."""

from os import PathLike
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import torch
from torch import Tensor
from torch.utils.data import Dataset

FORMAT = 3  # the latest of the HDF5 files
BOOKKEEPING = {"case", "checksum", "stream_id", "realization_checksum", "status"}


class File(Dataset[dict[str, Any]]):
    """One of a run's files. It is opened for each item, so that a DataLoader's workers share nothing."""

    def __init__(self, path: str | PathLike[str], name: str, names: list[str] | None) -> None:
        self.path = Path(path) / name if Path(path).is_dir() else Path(path)
        with h5py.File(self.path) as file:
            if file.attrs.get("eddyline_format", FORMAT + 1) > FORMAT:
                raise ValueError(f"{self.path} is not Eddyline's, or is from a newer one")
            self.y = torch.from_numpy(file["y"][:])
            axis = next(name for name in ("time", "fraction_of_end", "x") if name in file)
            self.time = torch.from_numpy(file[axis][:])  # or the stations of a flow that is marched in x
            arrays = {name: array for name, array in file.items() if isinstance(array, h5py.Dataset)}
            known = [name for name, array in arrays.items() if not array.is_scale and name not in BOOKKEEPING]
        if unknown := set(names or []) - set(known):
            raise ValueError(f"{self.path} has no {', '.join(sorted(unknown))}; it has {', '.join(known)}")
        self.names = known if names is None else names


class Statistics(File):
    """An item for each valid case of statistics.h5, or of a prediction: its arrays by name, and `case`."""

    def __init__(self, path: str | PathLike[str], names: list[str] | None = None) -> None:
        super().__init__(path, "statistics.h5", names)
        with h5py.File(self.path) as file:
            self.cases: list[int] = np.flatnonzero(file["status"][:] == 0).tolist()

    def __len__(self) -> int:
        return len(self.cases)

    def __getitem__(self, index: int) -> dict[str, Any]:
        case = self.cases[index]
        with h5py.File(self.path) as file:
            return {"case": case} | {name: torch.as_tensor(file[name][case]) for name in self.names}


class Realizations(File):
    """An item for each kept realization of realizations.h5: its fields, its case's parameters and both indices."""

    def __init__(self, path: str | PathLike[str], names: list[str] | None = None) -> None:
        super().__init__(path, "realizations.h5", names)
        with h5py.File(self.path) as file:
            counts, middle = file["eddy_count"][:], len(self.y) // 2
            self.first_eddies = np.cumsum(counts).reshape(counts.shape) - counts
            kept = range(counts.shape[1])
            was_run = [case for case in range(len(counts)) if kept and not np.isnan(file["u"][case, 0, 0, middle])]
        self.items = [(case, realization) for case in was_run for realization in kept]

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, index: int) -> dict[str, Any]:
        at = self.items[index]
        with h5py.File(self.path) as file:
            arrays = {name: torch.as_tensor(file[name][at[: file[name].ndim]]) for name in self.names}
            return {"case": int(file["case"][at[0]]), "realization": int(file["realization"][at[1]])} | arrays

    def eddies(self, index: int) -> dict[str, Tensor]:
        """The columns of an item's eddies. They are no part of the item, as their lengths differ."""
        at = self.items[index]
        with h5py.File(self.path) as file:
            rows = slice(self.first_eddies[at], self.first_eddies[at] + file["eddy_count"][at])
            return {
                name: torch.as_tensor(column[rows]) for name, column in file["eddies"].items() if not column.is_scale
            }
