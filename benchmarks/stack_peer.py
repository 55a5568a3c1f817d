"""Writes the daily files of the stack benchmark, joins them with xarray, and compares results."""

import sys
from pathlib import Path

import netCDF4
import numpy as np
import xarray as xr

COMPRESSION = {"zlib": True, "complevel": 1, "shuffle": True}


def split(cube: str, directory: str) -> None:
    with netCDF4.Dataset(cube) as source:
        for date in range(source.dimensions["time"].size):
            with netCDF4.Dataset(Path(directory) / f"{date:05}.nc", "w") as day:
                for name in ("time", "lat", "lon", "chlor_a"):
                    stored = source[name]
                    values = stored[date : date + 1] if "time" in stored.dimensions else stored[:]
                    is_image = name == "chlor_a"
                    if not is_image:
                        day.createDimension(name, len(values))
                    options = {"fill_value": -32767, **COMPRESSION} if is_image else {}
                    copy = day.createVariable(name, stored.dtype, stored.dimensions, **options)
                    copy.setncatts({key: stored.getncattr(key) for key in stored.ncattrs() if key != "_FillValue"})
                    copy[:] = values


def join(directory: str, output: str) -> None:
    # These are the options that xarray's guide gives for speed: no file's coordinates are compared.
    with xr.open_mfdataset(
        sorted(Path(directory).glob("*.nc")),
        combine="nested",
        concat_dim="time",
        data_vars="minimal",
        coords="minimal",
        compat="override",
        join="override",
    ) as cube:
        chunks = (1, *cube["chlor_a"].shape[1:])
        cube.to_netcdf(output, encoding={"chlor_a": {"chunksizes": chunks, **COMPRESSION}})


def compare(first: str, second: str) -> None:
    with xr.open_dataset(first) as a, xr.open_dataset(second) as b:
        for name in ("time", "chlor_a"):
            np.testing.assert_array_equal(a[name].values, b[name].values)


if __name__ == "__main__":
    {"split": split, "join": join, "compare": compare}[sys.argv[1]](*sys.argv[2:])
