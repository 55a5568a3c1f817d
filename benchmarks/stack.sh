#!/usr/bin/env bash
# Times `halocline stack` against cdo and xarray on daily files, all with shuffle and deflate at level 1.
#   ./run exec benchmarks/stack.sh [FILES [ROWS,COLUMNS]]
# It needs GNU time, and xarray, dask and netCDF4 in the peers' Python. CDO names cdo.
set -euo pipefail
# shellcheck source=benchmarks/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

files=${1:-1000}
shape=${2:-300,300}
peer=("$python" "$benchmarks/stack_peer.py")
halocline synth --shape "$files,$shape" --water 0.7 --missing 0.6 -o cube.nc 2>log
mkdir days
"${peer[@]}" split cube.nc days
days=(days/*.nc)

# Takes the output's name and the command, and notes the peak memory beside the output.
measure() { seconds env time -o "$1.kb" -f %M "${@:2}"; }

ours=$(ulimit -n 32 && measure halocline.nc halocline stack days -o halocline.nc)
measure tenth.nc halocline stack "${days[@]:0:files/10}" -o tenth.nc >/dev/null
ulimit -n "$(ulimit -Hn)"
label="$files files of $shape"
compare "$label, cdo mergetime" "$ours" \
  "$(measure cdo.nc "${CDO:-cdo}" -O -s -f nc4 -z zip_1 --shuffle mergetime "${days[@]}" cdo.nc)"
compare "$label, xarray" "$ours" "$(measure xarray.nc "${peer[@]}" join days xarray.nc)"
for output in halocline.nc tenth.nc cdo.nc xarray.nc; do
  printf '%-14s %5d MB of memory, %5d MB written\n' "$output" $(($(cat "$output.kb") / 1024)) \
    $(($(stat -c %s "$output") / 1048576))
done
"${peer[@]}" compare halocline.nc cdo.nc
"${peer[@]}" compare halocline.nc xarray.nc
echo "all three hold the same values"
