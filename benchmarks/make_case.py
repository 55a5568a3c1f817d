"""Makes a case of a cube: hides 15% of its observations under the gaps of another cube, stretched to fit.

usage: make_case.py CUBE.nc CLOUDY.nc FOLDER      writes gappy.nc and hidden.nc there
"""

import sys
from pathlib import Path

import numpy as np
import xarray as xr

HIDDEN_SHARE = 0.15


def images_of(path: str) -> xr.DataArray:
    arrays = xr.open_dataset(path).data_vars.values()
    return next(array.squeeze(drop=True) for array in arrays if array.squeeze().ndim == 3)


def main(source: str, cloudy: str, directory: str) -> None:
    cube = images_of(source)
    seen = np.isfinite(cube.values)
    clear = np.isfinite(images_of(cloudy).values)
    clear = clear[clear.mean(axis=(1, 2)) > 0.1]
    for axis in (1, 2):
        clear = clear.take(np.arange(seen.shape[axis]) * clear.shape[axis] // seen.shape[axis], axis)

    random = np.random.default_rng(1)
    hidden = np.zeros_like(seen)
    for date in random.permutation(len(seen)):
        if hidden.sum() < HIDDEN_SHARE * seen.sum():
            hidden[date] = seen[date] & ~clear[random.integers(len(clear))]

    times = cube[cube.dims[0]].values
    days = ("time", (times - times[0]) / np.timedelta64(1, "D"), {"units": f"days since {str(times[0])[:10]}"})
    Path(directory).mkdir(exist_ok=True)
    for name, kept in (("gappy", ~hidden), ("hidden", hidden)):
        values = (("time", "y", "x"), np.where(kept, cube.values, np.nan).astype("f4"))
        water = (("y", "x"), seen.any(axis=0).astype("i1"))
        xr.Dataset({cube.name: values, "mask": water}, {"time": days}).to_netcdf(Path(directory, f"{name}.nc"))


if __name__ == "__main__":
    main(*sys.argv[1:])
