"""Opens a small run, whose realizations were all kept, as its users would."""

import io
import shutil
import sys
from pathlib import Path

import h5py
import numpy as np
import torch
import xarray as xr

import pytorch_fno

run = Path(sys.argv[1])
for engine in ("netcdf4", "h5netcdf"):
    statistics, realizations, predicted = (
        xr.open_dataset(run / name, engine=engine) for name in ("statistics.h5", "realizations.h5", "predicted.h5")
    )
    assert statistics.u_mean.dims == predicted.u_mean.dims == ("case", "time", "y")
    assert realizations.v.dims == ("case", "realization", "time", "y")
    assert (statistics.v_rms.units, statistics.y.units, statistics.time.units) == ("m/s", "m", "s")
    assert list(statistics.velocity) == [4, 5, 6] and list(statistics.status) == [0, 0, 0]
    assert list(statistics.status.flag_values) == list(range(len(statistics.status.flag_meanings.split())))
    for file in (statistics, realizations, predicted):  # the decimals that a user types
        assert list(file.time) == [float(f"{25 * i}e-4") for i in range(13)]
        assert list(file.y) == [float(f"{25 * j}e-5") for j in range(-100, 101)]
    table = xr.open_dataset(run / "realizations.h5", group="eddies", engine=engine)
    assert dict(table.sizes) == {"eddy_row": realizations.eddy_count.sum()} and table["size"].min() == 6
    for field in "uv":
        values = realizations[field].astype(float)
        np.testing.assert_allclose(statistics[field + "_mean"], values.mean("realization", skipna=False), atol=1e-6)
        np.testing.assert_allclose(statistics[field + "_rms"], values.std("realization", skipna=False), atol=1e-6)
    np.testing.assert_allclose(statistics.eddy_count_mean, realizations.eddy_count.mean("realization"))

xr.testing.assert_equal(xr.open_dataset(run / "remade.h5"), realizations.sel(case=[2], realization=[29]))

with h5py.File(run / "realizations.h5") as file, h5py.File(run / "remade.h5") as remade:
    eddies = {name: column[:] for name, column in file["eddies"].items()}
    assert set(eddies) == {"case", "realization", "time", "step", "start", "size", "sign_u", "sign_v"}
    rows = (eddies["case"] == 2) & (eddies["realization"] == 29)
    assert rows.sum() == file["eddy_count"][2, 29] > 0 and np.all(np.diff(eddies["time"][rows]) > 0)
    assert all(np.array_equal(remade["eddies"][name], column[rows]) for name, column in eddies.items())

# A copy stands alone, however it is read, and any reader notices damage.
alone = Path(shutil.copy(run / "realizations.h5", "alone.h5"))
with alone.open("rb") as stream, h5py.File(stream) as file:
    assert np.array_equal(file["u"], realizations.u) and np.isfinite(file["u"]).all()
for name in ("realizations.h5", "statistics.h5"):
    contents = bytearray((run / name).read_bytes())
    with h5py.File(run / name) as file:
        array = "u" if "u" in file else "u_mean"
        contents[file[array].id.get_chunk_info(1).byte_offset + 500] ^= 1
    with h5py.File(io.BytesIO(contents)) as file, np.testing.assert_raises(OSError):
        file[array][:]

network, model = pytorch_fno.load(str(run / "model.safetensors"))
arguments = pytorch_fno.physicsnemo_arguments(model)  # what PhysicsNeMo's own FNO was found to need at 201 points
assert (arguments["decoder_layer_size"], arguments["padding"]) == (16, 2)
ours = np.stack([predicted.u_mean[1], predicted.v_mean[1]], axis=1)
theirs = pytorch_fno.rollout(network, model, torch.tensor(ours[0]), 12).numpy()
print("rollouts differ by", np.abs(theirs - ours).max(), "m/s")
assert np.abs(theirs - ours).max() < 1e-4 < np.abs(ours[-1] - ours[0]).max()
