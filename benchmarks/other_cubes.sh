#!/usr/bin/env bash
# cloudboost's error beside the Fortran DINEOF's, on cubes other than the four cases. DINEOF has up to 12 modes, and
# gets the best of three values of alpha in hindsight.
#
#   FORTRAN_DINEOF=... ./run exec benchmarks/other_cubes.sh
set -euo pipefail
# shellcheck source=benchmarks/common.sh
source "$(dirname "$0")/common.sh"

error_of() { "$python" "$shared/tools/score.py" case "$1" | sed -E 's/.*"rmse": ([^,]*),.*/\1/'; }

# Takes a label, and then the arguments of `stack`.
cube() {
  local ours theirs alpha seed
  halocline stack "${@:2}" -o cube.nc 2>log
  "$python" "$benchmarks/make_case.py" cube.nc "$shared/data/cases/pacific_sst/gappy.nc" case
  ours=$(for seed in 1 2 3; do
    halocline fill case/gappy.nc --mask case/gappy.nc#mask --seed $seed -o out.nc 2>log && error_of out.nc
  done | awk '{ total += $1 } END { print total / NR }')
  theirs=$(for alpha in 0 0.01 0.1; do
    "$python" "$shared/tools/dineof_peer.py" "$FORTRAN_DINEOF" case/gappy.nc out.nc $alpha >log 2>&1 && error_of out.nc
  done | sort -g | head -n 1)
  awk -v label="$1" "BEGIN { printf \"%-34s %.4f against %.4f: %.3f\n\", label, $ours, $theirs, $ours / $theirs }"
}

grids=$shared/data/grids
halocline synth --shape 730,48,64 --missing 0.7 -o years.nc 2>log
{
  cube "Daily chlorophyll, Washington shelf" "$shared/data/cases/bc_chl_2021/viirs.nc" --bbox -128,46,-123,50
  cube "Monthly chlorophyll, Gulf of Maine" "$grids/geotiff_monthly_chl" --name chlor_a
  cube "Monthly chlorophyll, Oahu" "$grids/occci/occci_v6_monthly_oahu.nc#chlor_a"
  cube "Generated chlorophyll, two years" years.nc
  cube "Daily SST, Florida" "$grids/geotiff_daily_sst" --name sst
  cube "Daily SST analysis, Ireland" "$grids/ostia/2003.nc#analysed_sst"
} | awk '{ print; total += log($NF) } END { printf "geometric mean %.3f\n", exp(total / NR) }'
