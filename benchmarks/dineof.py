#!/usr/bin/env python3
"""Compares `halocline dineof` with the Fortran DINEOF program. Both run the same dineof.init.

usage: dineof.py agreement FORTRAN WORK CASE...   modes kept and filled values, on directories with gappy.nc and hidden.nc
       dineof.py speed FORTRAN WORK CUBE [NEV]    time and peak memory of the whole process

It needs NumPy and xarray, and halocline on PATH. The Fortran program's results are kept in WORK and used again.
"""

import json
import os
import subprocess
import sys
import time
import warnings
from itertools import pairwise
from pathlib import Path

import numpy as np
import xarray as xr

INIT = """data = ['../in.nc#v']
mask = ['../in.nc#mask']
time = '../in.nc#steps'
results = ['out.nc#v']
Output = './'
EOF.U = ['eof.nc#U']
EOF.V = 'eof.nc#V'
EOF.Sigma = 'eof.nc#Sigma'
numit = 3
neini = 1
tol = 1e-8
nitemax = 300
toliter = 1e-3
rec = 1
eof = 0
norm = 0
seed = 243435
"""


def values_of(path: Path) -> np.ndarray:
    """The cube of a file, with chlorophyll as its logarithm."""
    cube = next(array for array in xr.open_dataset(path, decode_times=False).data_vars.values() if array.ndim == 3)
    return np.log10(cube.values) if cube.name == "chlor_a" else cube.values


def cloud_points(seen: np.ndarray) -> np.ndarray:
    """Lays other dates' gaps on the clearest dates, until 3% is hidden. `seen` is dates x rows of the matrix."""
    by_cover = np.argsort(-seen.sum(axis=1), kind="stable")
    hidden = np.zeros_like(seen)
    for date, donor in pairwise(by_cover):
        hidden[date] = seen[date] & ~seen[donor]
        if hidden.sum() >= 0.03 * seen.sum():
            break
    dates, rows = np.nonzero(hidden)
    return np.stack([rows + 1, dates + 1]).astype("i4")


def prepare(source: Path, directory: Path) -> None:
    """Writes in.nc, uncompressed, and with a numeric fill value, which the Fortran program needs."""
    if (directory / "in.nc").exists():
        return
    directory.mkdir(parents=True, exist_ok=True)
    values = values_of(source)
    dataset = xr.open_dataset(source, decode_times=False)
    water = dataset["mask"].values > 0
    days = dataset["time"].values.astype("f8")
    variables = {
        "v": (("t", "y", "x"), values),
        "mask": (("y", "x"), water.astype("f4")),
        "steps": ("t", (days - days[0]) / np.diff(days).min()),
        "clouds": (("pair", "point"), cloud_points(np.isfinite(values).transpose(0, 2, 1)[:, water.T])),
    }
    encoding = {name: {"_FillValue": 9999.0 if name == "v" else None} for name in variables}
    xr.Dataset(variables).to_netcdf(directory / "in.nc", encoding=encoding)


def init_for(directory: Path, alpha: float, most_modes: int) -> str:
    modes = min(most_modes, xr.open_dataset(directory / "in.nc").sizes["t"] - 7)
    return f"{INIT}alpha = {alpha}\nnev = {modes}\nncv = {modes + 6}\n"


def run(command: list[str], directory: Path, init: str) -> dict[str, float]:
    directory.mkdir(exist_ok=True)
    (directory / "dineof.init").write_text(init)
    (directory / "out.nc").unlink(missing_ok=True)
    # GNU time measures the memory, because a child of this process would start with its peak.
    measured = ["/usr/bin/time", "--format=%U %S %M", "--output=usage", *command, "dineof.init"]
    with open(directory / "log", "w") as log:
        start = time.perf_counter()
        subprocess.run(measured, cwd=directory, stdout=log, stderr=log, check=True)
        seconds = time.perf_counter() - start
    user, system, peak = map(float, (directory / "usage").read_text().split())
    modes = int((directory / "neofretained.val").read_text())
    return {"seconds": seconds, "cpu_seconds": user + system, "peak_mib": peak / 1024, "modes": modes}


def run_once(program: str, directory: Path, init: str) -> dict[str, float]:
    record = directory / "record.json"
    if not record.exists():
        record.write_text(json.dumps(run([os.path.abspath(program)], directory, init)))
    return dict(json.loads(record.read_text()))


def rms(differences: np.ndarray) -> float:
    return float(np.sqrt(np.mean(np.square(differences))))


def agreement(fortran: str, work: str, *cases: str) -> None:
    for case in map(Path, cases):
        directory = Path(work, case.name)
        prepare(case / "gappy.nc", directory)
        hidden = values_of(case / "hidden.nc")
        given = xr.open_dataset(directory / "in.nc")
        gaps = np.isnan(given["v"].values) & (given["mask"].values > 0)
        for alpha in (0, 0.01, 0.1):
            init = init_for(directory, alpha, 12) + "clouds = '../in.nc#clouds'\n"
            theirs = run_once(fortran, directory / f"fortran_{alpha}", init)
            ours = run(["halocline", "dineof"], directory / f"halocline_{alpha}", init)
            reference = values_of(directory / f"fortran_{alpha}" / "out.nc")
            filled = values_of(directory / f"halocline_{alpha}" / "out.nc")
            error = rms((reference - hidden)[np.isfinite(hidden)])
            print(
                f"{case.name} alpha={alpha}: {theirs['modes']} and {ours['modes']} modes, hold-out error {error:.4f},"
                f" fills differ by {rms((filled - reference)[gaps]) / error:.2%} of it",
                flush=True,
            )


def speed(fortran: str, work: str, cube: str, most_modes: str = "12") -> None:
    directory = Path(work)
    prepare(Path(cube), directory)
    # The same points make both programs do the same iterations.
    init = init_for(directory, 0.01, int(most_modes)) + "clouds = '../in.nc#clouds'\n"
    theirs = run_once(fortran, directory / "fortran", init)
    runs = [run(["halocline", "dineof"], directory / "halocline", init) for _ in range(3)]
    ours = sorted(runs, key=lambda figures: figures["seconds"])[1]
    for name, figures in (("Fortran", theirs), ("Halocline", ours)):
        print(name, *(f"{key}={value:.4g}" for key, value in figures.items()))
    print("Ratio", *(f"{key}={theirs[key] / ours[key]:.1f}" for key in ("seconds", "cpu_seconds", "peak_mib")))


if __name__ == "__main__":
    if len(sys.argv) < 5 or sys.argv[1] not in ("agreement", "speed"):
        sys.exit(__doc__)
    # On a square grid, the Fortran program gives x and y one name.
    warnings.filterwarnings("ignore", "Duplicate dimension names")
    (agreement if sys.argv[1] == "agreement" else speed)(*sys.argv[2:])
