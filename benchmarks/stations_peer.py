"""Station gaps in pandas and XGBoost: `network TABLE TRUTH`, `fill TABLE OUT` and `score FILLED TRUTH`."""

import sys

import numpy as np
import pandas as pd
import xgboost

STATIONS = 100
DAYS = 3653
NEIGHBOURS = 8
PRACTICE_ROWS = 48_000


def gaps(shape: tuple[int, int], lengths: np.ndarray, share: float, random: np.random.Generator) -> np.ndarray:
    """A mask in which runs of the given lengths cover about this share of each column."""
    count = int(share * shape[0] * shape[1] / lengths.mean())
    first = random.integers(shape[0], size=count)
    column = random.integers(shape[1], size=count)
    edges = np.zeros((shape[0] + 1, shape[1]), int)
    np.add.at(edges, (first, column), 1)
    np.add.at(edges, (np.minimum(first + random.choice(lengths, count), shape[0]), column), -1)
    return np.asarray(edges.cumsum(axis=0)[:-1] > 0)


def long_table(wide: pd.DataFrame) -> pd.DataFrame:
    return wide.melt(ignore_index=False, var_name="station", value_name="salinity").reset_index()


def network(table: str, truth: str) -> None:
    """Stations along a coast share slow and fast weather with those near them."""
    random = np.random.default_rng(1)
    distance = np.abs(np.subtract.outer(np.arange(STATIONS), np.arange(STATIONS)))
    values = 20 + 4 * np.sin(2 * np.pi * np.arange(DAYS)[:, None] / 365.25 + random.normal(0, 0.3, STATIONS))
    for memory, reach, size in [(0.98, 20, 0.6), (0.7, 4, 1.0), (0.3, 0.1, 0.5)]:
        shocks = random.normal(size=(DAYS, STATIONS)) @ np.linalg.cholesky(np.exp(-distance / reach)).T
        for day in range(1, DAYS):
            shocks[day] += memory * shocks[day - 1]
        values += size * shocks
    days = pd.date_range("2010-01-01", periods=DAYS, name="time")
    wide = pd.DataFrame(values.round(3), days, [f"s{number:03}" for number in range(STATIONS)])
    hidden = gaps(wide.shape, np.array([1, 1, 1, 2, 3, 7, 14, 30]), 0.2, random)
    long_table(wide.mask(hidden)).to_csv(table, index=False)
    long_table(wide.where(hidden)).dropna().to_csv(truth, index=False)


def features(wide: pd.DataFrame, nearest: np.ndarray, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each marked cell: its gap's two sides, and the neighbours' departures from their own interpolation."""
    day, station = np.nonzero(cells)
    filled = wide.interpolate(limit_direction="both").to_numpy()
    seen = pd.DataFrame(np.where(wide.notna(), np.arange(len(wide))[:, None], np.nan))
    before = seen.ffill().bfill().to_numpy(int)[day, station]
    after = seen.bfill().ffill().to_numpy(int)[day, station]
    share = (day - before) / np.maximum(1, after - before)
    guess = filled[day, station]
    columns = [day - before, after - day, guess, filled[before, station] - guess, filled[after, station] - guess]
    observed = wide.to_numpy()
    for other in nearest[station].T:
        columns.append(observed[day, other] - (1 - share) * filled[before, other] - share * filled[after, other])
        columns.append(observed[day, other] - guess)
    return np.column_stack([*columns, day % 365.25]), guess


def fill(table: str, output: str) -> None:
    """One model for all stations learns the departure from interpolation, on gaps cut to the real lengths."""
    wide = pd.read_csv(table, parse_dates=["time"]).pivot(index="time", columns="station", values="salinity")
    missing = wide.isna().to_numpy()
    nearest = np.argsort(-np.corrcoef(wide.diff().fillna(0).to_numpy().T), axis=1)[:, 1 : NEIGHBOURS + 1]
    edges = np.diff(np.pad(missing, ((1, 1), (0, 0))).T.astype(int)).ravel()
    random = np.random.default_rng(0)
    lengths = np.flatnonzero(edges < 0) - np.flatnonzero(edges > 0)
    cut = gaps(wide.shape, lengths, PRACTICE_ROWS / (~missing).sum(), random) & ~missing
    rows, guess = features(wide.mask(cut), nearest, cut)
    departures = wide.to_numpy()[cut] - guess
    learn = np.nonzero(cut)[0] // 100 % 5 > 0
    settings = {"max_depth": 4, "eta": 0.04, "max_bin": 64}
    model = xgboost.train(settings, xgboost.QuantileDMatrix(rows[learn], departures[learn], max_bin=64), 300)
    margins = np.quantile(departures[~learn] - model.inplace_predict(rows[~learn]), [0.05, 0.95])

    rows, guess = features(wide, nearest, missing)
    values = wide.to_numpy(copy=True)
    values[missing] = (guess + model.inplace_predict(rows)).round(4)
    result = long_table(pd.DataFrame(values, wide.index, wide.columns))
    filled = missing.T.ravel()
    result["salinity_lower"] = (result.salinity + filled * margins[0]).round(4)
    result["salinity_upper"] = (result.salinity + filled * margins[1]).round(4)
    result["salinity_flag"] = np.where(filled, "filled", "observed")
    result.to_csv(output, index=False)


def score(filled: str, truth: str) -> None:
    both = pd.read_csv(filled).merge(pd.read_csv(truth), on=["station", "time"], suffixes=("", "_true"))
    error = np.sqrt(((both.salinity - both.salinity_true) ** 2).mean())
    inside = both.salinity_true.between(both.salinity_lower, both.salinity_upper).mean()
    print(f"{filled}: RMSE {error:.3f}, {inside:.1%} inside the interval")


if __name__ == "__main__":
    {"network": network, "fill": fill, "score": score}[sys.argv[1]](*sys.argv[2:])
