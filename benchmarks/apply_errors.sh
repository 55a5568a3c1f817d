#!/usr/bin/env bash
# Each model's error on a fifth of two real tables, beside that of its reference library on the same rows and features.
# The peers' Python needs scikit-learn, XGBoost, LightGBM and CatBoost.
set -euo pipefail
# shellcheck source=benchmarks/common.sh
source "$(dirname "$0")/common.sh"

against_libraries() {
  local table=$shared/data/tables/$1 target=$2
  awk 'NR == 1 || NR % 5 != 2' "$table" >train.csv
  awk 'NR == 1 || NR % 5 == 2' "$table" >test.csv
  for seed in 0 1 2; do
    halocline fit train.csv --target "$target" "${@:3}" --test test.csv --set inputs=all --folds 2 --seed "$seed" \
      --models linear,svr,network,random-forest,extra-trees,xgboost,lightgbm,catboost -o "fit$seed" 2>log
  done
  echo "$1"
  "$python" "$benchmarks/apply_errors_peer.py" train.csv test.csv "$target" fit?/metrics.csv
}

against_libraries valente2019/matchups.csv chl --bands 'rrs_*'
against_libraries gulf_hypoxia_2014/samples.csv do_mg_l --features '*_lag*,lat,lon,depth'
