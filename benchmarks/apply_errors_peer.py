"""Prints our test errors beside the reference libraries', as means of three seeds: TRAIN TEST TARGET METRICS..."""

import sys
import warnings
from typing import Any

import numpy as np
import pandas as pd
from apply_peer import features_of
from catboost import CatBoostRegressor
from lightgbm import LGBMRegressor
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import ExtraTreesRegressor, RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from xgboost import XGBRegressor


def scaled(model: Any) -> Any:
    pipeline = make_pipeline(StandardScaler(), SimpleImputer(), model)
    return TransformedTargetRegressor(pipeline, transformer=StandardScaler())


def references(seed: int, columns: int) -> dict[str, Any]:
    """With the settings that `fit` has by default."""
    grid = {"C": [1, 3, 12], "gamma": [factor / columns for factor in (0.3, 1, 3)]}
    stopping = {"early_stopping": True, "validation_fraction": 0.2, "n_iter_no_change": 25, "max_iter": 500}
    boosted = {"colsample_bytree": 0.5, "random_state": seed, "n_jobs": 1}
    quiet = {"verbose": False, "allow_writing_files": False, "thread_count": 1, "random_seed": seed}
    return {
        "linear": scaled(LinearRegression()),
        "svr": scaled(GridSearchCV(SVR(), grid, scoring="neg_mean_squared_error")),
        "network": scaled(
            MLPRegressor(
                hidden_layer_sizes=(32, 32), activation="logistic", batch_size=32, random_state=seed, **stopping
            )
        ),
        "random-forest": RandomForestRegressor(150, max_depth=20, random_state=seed),
        "extra-trees": ExtraTreesRegressor(150, max_depth=20, random_state=seed),
        "xgboost": XGBRegressor(
            n_estimators=300, learning_rate=0.04, max_depth=4, subsample=0.8, max_bin=128, **boosted
        ),
        "lightgbm": LGBMRegressor(
            n_estimators=200, learning_rate=0.05, max_depth=8, min_child_samples=10, verbose=-1, **boosted
        ),
        "catboost": CatBoostRegressor(
            iterations=500, learning_rate=0.06, border_count=62, boosting_type="Ordered", **quiet
        ),
    }


def rows_of(path: str, target: str) -> tuple[Any, Any]:
    table = pd.read_csv(path)
    if target == "chl":
        return features_of(table.filter(like="rrs_").values.T), np.log10(table.chl.values)
    return table.filter(regex="_lag|^(lat|lon|depth)$").values, table[target].values


def main(train: str, test: str, target: str, *metrics: str) -> None:
    warnings.simplefilter("ignore")
    (features, known), (unseen, truth) = rows_of(train, target), rows_of(test, target)
    ours = pd.concat(map(pd.read_csv, metrics)).query("split == 'test'").groupby("model").rmse.mean()
    runs = [references(seed, features.shape[1]) for seed in range(3)]
    for name in runs[0]:
        models = [run[name] for run in (runs[:1] if name in ("linear", "svr") else runs)]
        error = np.mean(
            [np.sqrt(np.mean((model.fit(features, known).predict(unseen) - truth) ** 2)) for model in models]
        )
        print(f"  {name:<14} {ours[name]:.4f} against {error:.4f}: {ours[name] / error - 1:+.1%}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
