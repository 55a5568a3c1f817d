#!/usr/bin/env bash
# Writes the models of the present format, and their answers, into the directory that is named. See README.md.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/$1"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p fill fit series

halocline synth --shape 24,32,32 --water 0.8 --missing 0.5 -o cube.nc
awk 'BEGIN {
  print "rrs_443,rrs_490,rrs_510,rrs_560,chl"
  for (i = 1; i <= 40; i++) {
    blue = 0.002 + i * 0.0002
    printf "%.5f,%.5f,%.5f,%.5f,%.3f\n", blue, 0.004 + 0.001 * sin(i), 0.004, 0.004 + 0.0005 * cos(3 * i), 0.01 / blue + 0.1 * sin(7 * i)
  }
}' >samples.csv

fill_model() {
  local method=$1 setting settings=()
  for setting in "${@:2}"; do settings+=(--set "$setting"); done
  halocline fill cube.nc --method "$method" "${settings[@]}" --save-model "fill/$method.model" -o "$work/filled.nc"
  halocline summarize "$work/filled.nc#chlor_a_upper" --by day -o "fill/$method.csv"
}
fill_model cloudboost trees=4 max_depth=3
fill_model xgboost trees=4 max_depth=3 bins=16
fill_model random-forest trees=3 max_depth=4
fill_model extra-trees trees=3 max_depth=4
fill_model knn rows=100
fill_model idw
fill_model climatology
fill_model dineof nev=3
fill_model lstm hidden=4 epochs=1 examples=64
fill_model dincae filters=2 levels=2 epochs=1 examples=32

for model in linear quadratic cubic exponential oc4me oc4 oc3 svr network knn random-forest extra-trees xgboost lightgbm \
  catboost blend mlp anfis gmdh ngmdh-tfwo lstm lstm-tfwo cart; do
  settings=()
  [[ $model == lstm ]] && settings=(--set hidden=4)
  [[ $model =~ forest|trees|boost|gbm|blend ]] && settings=(--set trees=3)
  halocline fit samples.csv --target chl --models "$model" "${settings[@]}" -o "$work/$model"
  cp "$work/$model/model" "fit/$model.model"
  halocline apply "fit/$model.model" samples.csv -o "$work/predicted.csv"
  cut -d, -f6- "$work/predicted.csv" >"fit/$model.csv"
done

for day in $(seq 0 119); do date -u -d "2024-01-01 + $day days" +%F; done | awk '
  NR == 1 { print "station,date,salinity" }
  { for (s = 0; s < 3; s++) if (s == 0 || (NR + 17 * s) % 30 > 3) printf "s%d,%s,%.2f\n", s, $1, 20 + s + 3 * sin(NR / 5) + sin(NR * NR + s) / 3 }
' >stations.csv
halocline stations stations.csv --var salinity --set trees=3 --save-model series/stations.model -o "$work/filled.csv"
halocline stations stations.csv --model series/stations.model -o series/stations.csv
halocline forecast stations.csv --station s0 --target salinity --models linear --horizon 2 -o "$work/trained"
cp "$work/trained/model" series/forecast.model
halocline forecast stations.csv --station s0 --model series/forecast.model -o "$work/again"
cp "$work/again/forecast.csv" series/forecast.csv

halocline run job.toml --dry-run >job.txt
