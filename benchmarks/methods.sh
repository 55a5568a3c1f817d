#!/usr/bin/env bash
# The other methods beside their peers on awkward shapes, which are small because the peers take minutes on larger ones.
# Methods and commands that have no peer are timed alone. FORTRAN_DINEOF names that program.
set -euo pipefail
# shellcheck source=benchmarks/common.sh
source "$(dirname "$0")/common.sh"
export REPEATS=1

# Takes a label, and then the options of `synth`.
corner() {
  local method fill=(halocline fill cube.nc --mask cube.nc#mask -o out.nc)
  halocline synth "${@:2}" -o cube.nc --truth truth.nc 2>log
  for method in knn random-forest extra-trees; do
    compare "$1, $method" "$(seconds "${fill[@]}" --method "$method")" \
      "$(seconds "$python" "$benchmarks/sklearn_peer.py" "$method" cube.nc chlor_a peer.nc)"
  done
  if [[ ${FORTRAN_DINEOF:-} ]]; then
    rm -rf dineof
    "$python" "$benchmarks/dineof.py" speed "$FORTRAN_DINEOF" dineof cube.nc 5 | cut -d' ' -f1,2 | xargs echo "$1, dineof:"
  fi
  printf '%s, alone:' "$1"
  for method in idw dineof cloudboost; do printf ' %s %s s,' "$method" "$(seconds "${fill[@]}" --method "$method")"; done
  echo " summarize $(seconds halocline summarize out.nc --by month -o months.nc) s," \
    "report $(seconds halocline report out.nc -o out.html) s, score $(seconds halocline score out.nc --truth truth.nc) s"
}

corner "short and wide" --shape 10,240,240
corner "long and thin" --shape 500,36,36
corner "2% missing" --shape 60,100,100 --missing 0.02
corner "98% missing" --shape 60,100,100 --missing 0.98
