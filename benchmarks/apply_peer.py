"""The job of `halocline apply` in Python: scene TABLE DATES OUT, train TABLE MODEL OUT, apply MODEL IN DATES OUT."""

import itertools
import os
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

COMPRESSED = {"zlib": True, "complevel": 1, "chunksizes": (1, 500, 500)}


def features_of(bands: Any) -> Any:
    """From a row for each band to a column for each feature."""
    return np.stack([(a - b) / (a + b) for a, b in itertools.combinations(bands, 2)] + list(bands)).T


def scene(table: str, dates: str, out: str) -> None:
    """Patches of the table's spectra, with noise, packed into shorts as products are."""
    spectra = pd.read_csv(table).filter(like="rrs_")
    random = np.random.default_rng(0)
    rows = random.integers(len(spectra), size=(int(dates), 25, 25)).repeat(20, 1).repeat(20, 2)
    axes = {
        "time": pd.date_range("2021-01-01", periods=int(dates)),
        "lat": ("lat", np.linspace(20, 25, 500), {"units": "degrees_north"}),
        "lon": ("lon", np.linspace(110, 115, 500), {"units": "degrees_east"}),
    }
    bands = {
        name: (tuple(axes), spectra[name].values[rows] * random.uniform(0.98, 1.02, rows.shape)) for name in spectra
    }
    packed = COMPRESSED | {"dtype": "int16", "scale_factor": np.float32(2e-6), "_FillValue": -32767}
    xr.Dataset(bands, axes).to_netcdf(out, encoding=dict.fromkeys(bands, packed))


def train(table: str, kind: str, out: str) -> None:
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVR
    from xgboost import XGBRegressor

    samples = pd.read_csv(table)
    spectra = samples.filter(like="rrs_")
    features, target = features_of(spectra.values.T), np.log10(samples.chl)
    if kind == "svr":
        model = make_pipeline(StandardScaler(), SVR(C=3 * target.std(), epsilon=0.1 * target.std(), gamma="auto"))
    else:
        model = XGBRegressor(n_estimators=300, learning_rate=0.04, max_depth=4, subsample=0.8, colsample_bytree=0.5)
    with open(out, "wb") as file:
        pickle.dump((kind, model.fit(features, target), list(spectra), features.min(0), features.max(0)), file)


def apply(saved: str, source: str, dates: str, out: str) -> None:
    with open(saved, "rb") as file:
        kind, model, names, lowest, highest = pickle.load(file)
    cube = xr.open_dataset(source).isel(time=slice(int(dates)))
    shape = cube[names[0]].shape
    predicted, outside = np.full(shape, np.nan, np.float32), np.zeros(shape, np.int8)
    cores = os.cpu_count() or 1
    for date in range(shape[0]):
        features = features_of([cube[name][date].values.ravel() for name in names])
        outside[date] = ((features < lowest) | (features > highest)).any(1).reshape(shape[1:])
        if kind == "svr":
            # XGBoost has threads of its own, and scikit-learn's SVR has none.
            with ThreadPoolExecutor(cores) as pool:
                logs = np.concatenate(list(pool.map(model.predict, np.array_split(np.nan_to_num(features), cores))))
        else:
            logs = model.predict(features)
        predicted[date] = (10**logs).reshape(shape[1:])
    maps = {"predicted": predicted, "lower": predicted / 2, "upper": predicted * 2, "flag": outside}
    result = xr.Dataset({name: (cube[names[0]].dims, values) for name, values in maps.items()}, cube.coords)
    result.to_netcdf(out, encoding=dict.fromkeys(maps, COMPRESSED))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
