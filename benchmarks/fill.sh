#!/usr/bin/env bash
# Whole runs of `fill` beside the Python peer, what the intervals cost, and two ranks against one.
set -euo pipefail
# shellcheck source=benchmarks/common.sh
source "$(dirname "$0")/common.sh"

against_peer() {
  local label=$1 cube=$2 peer method
  local fill=(halocline fill "$cube" --mask "$cube#mask" -o out.nc)
  peer=$(REPEATS=1 seconds "$python" "$shared/tools/xgboost_peer.py" "$cube" peer.nc)
  for method in xgboost cloudboost; do
    compare "$label, $method" "$(seconds "${fill[@]}" --method "$method")" "$peer"
    compare "$label, $method, no intervals" "$(seconds "${fill[@]}" --method "$method" --no-intervals)" "$peer"
  done
}

against_peer bc_chl_2021 "$shared/data/cases/bc_chl_2021/gappy.nc"
halocline synth --shape 200,500,500 --missing 0.82 -o large.nc 2>log
against_peer "25 million cells" large.nc

fill=(halocline fill large.nc --threads 1 -o out.nc)
compare "25 million cells, 2 ranks against 1" "$(seconds mpirun -n 2 "${fill[@]}")" "$(seconds "${fill[@]}")"
