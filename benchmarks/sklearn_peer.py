"""The study's KNN and forests in scikit-learn, on Halocline's features and sample size, on all cores.

usage: sklearn_peer.py METHOD GAPPY.nc VARIABLE FILLED.nc

The cube has its water in `mask`. A variable whose name starts with "chl" is taken in log10.
"""

import sys

import numpy as np
import xarray as xr
from scipy.ndimage import convolve
from sklearn.ensemble import ExtraTreesRegressor, RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

ROWS = 50_000
MODELS = {
    "knn": make_pipeline(SimpleImputer(), StandardScaler(), KNeighborsRegressor(5, weights="distance", n_jobs=-1)),
    "random-forest": RandomForestRegressor(300, max_depth=20, n_jobs=-1, random_state=1),
    "extra-trees": ExtraTreesRegressor(300, max_depth=20, n_jobs=-1, random_state=1),
}


def main(method: str, source: str, name: str, target: str) -> None:
    cube = xr.open_dataset(source)
    logarithmic = name.startswith("chl")
    values = np.log10(cube[name].values) if logarithmic else cube[name].values
    known = np.isfinite(values)
    ring = np.ones((1, 3, 3))
    ring[0, 1, 1] = 0
    number, first, second = (convolve(np.where(known, values**k, 0.0), ring, mode="constant") for k in range(3))
    number[number == 0] = np.nan
    spread = np.sqrt(np.abs(second / number - (first / number) ** 2))
    earlier = np.concatenate([np.full_like(values[:3], np.nan), values])
    time = cube[cube[name].dims[0]].dt
    season = 2 * np.pi * (time.dayofyear.values - 1 + time.hour.values / 24) / 365

    def table(cells: "np.typing.NDArray[np.bool_]") -> "np.typing.NDArray[np.float32]":
        date, row, column = np.nonzero(cells)
        columns = [row, column, np.sin(season[date]), np.cos(season[date]), first[cells] / number[cells], spread[cells]]
        return np.column_stack(columns + [earlier[date + 3 - lag, row, column] for lag in (1, 2, 3)]).astype("f4")

    sample = known & (np.random.default_rng(1).random(known.shape) < ROWS / known.sum())
    gaps = ~known & (cube["mask"].values == 1)
    estimates = MODELS[method].fit(table(sample), values[sample]).predict(table(gaps))
    cube[name].values[gaps] = 10**estimates if logarithmic else estimates
    cube[[name]].to_netcdf(target, encoding={name: {"zlib": True, "complevel": 1, "dtype": "f4"}})


if __name__ == "__main__":
    main(*sys.argv[1:])
