#!/usr/bin/env bash
# The error and the intervals' coverage on the four cases, as means over SEEDS, and what the last fill keeps of the
# truth's mean and variance. Arguments go to `fill`.
set -euo pipefail
# shellcheck source=benchmarks/common.sh
source "$(dirname "$0")/common.sh"

for case in "$shared"/data/cases/*/; do
  for seed in ${SEEDS:-1 2 3 4 5}; do
    halocline fill "$case/gappy.nc" --mask "$case/gappy.nc#mask" --seed "$seed" -o out.nc "$@" 2>log
    "$python" "$shared/tools/score.py" "$case" out.nc
  done | tr -d '{}":,' | awk -v name="$(basename "$case")" '
    { for (i = 1; i < NF; i += 2) total[$i] += $(i + 1) }
    END { printf "%-16s rmse %.4f  coverage %.3f  faults %d\n", name, total["rmse"] / NR, total["coverage"] / NR,
          total["observations_changed"] + total["water_unfilled"] + total["land_filled"] }'
  halocline score out.nc --truth "$case/hidden.nc" | tail -n 1
done
