#!/usr/bin/env bash
# `fill` beside the Python peer on cubes of awkward shapes, and the time that the program takes to answer at all.
set -euo pipefail
# shellcheck source=benchmarks/common.sh
source "$(dirname "$0")/common.sh"

# Takes a label, and then the options of `synth`.
corner() {
  local peer method
  halocline synth "${@:2}" -o cube.nc 2>log
  peer=$(REPEATS=1 seconds "$python" "$shared/tools/xgboost_peer.py" cube.nc peer.nc)
  for method in cloudboost xgboost; do
    compare "$1, $method" "$(seconds halocline fill cube.nc --mask cube.nc#mask --method "$method" -o out.nc)" "$peer"
  done
}

corner "tiny" --shape 10,32,32
echo "--help $(seconds halocline --help) s, info $(seconds halocline info cube.nc) s"
corner "short and wide" --shape 4,1200,1200
corner "2% missing" --shape 100,240,240 --missing 0.02
corner "98% missing" --shape 100,240,240 --missing 0.98
corner "long and thin" --shape 3650,40,40

mkdir days
"$python" "$benchmarks/stack_peer.py" split cube.nc days
echo "long and thin, as 3,650 files: $(seconds halocline fill 'days#chlor_a' -o out.nc) s"
