#!/usr/bin/env bash
# Fills one generated cube, 25% water and 90% missing, and scores its last two dates against regenerated truth.
#
#   benchmarks/large.sh T,Y,X METHOD [OPTIONS OF FILL]
set -euo pipefail
# shellcheck source=benchmarks/common.sh
source "$(dirname "$0")/common.sh"

dates=${1%%,*}
synth=(halocline synth --shape "$1" --water 0.25 --missing 0.9)
"${synth[@]}" -o cloudy.nc 2>log
/usr/bin/time -f '%e s, %U + %S s of processor time, %M kB at most' halocline fill cloudy.nc -o filled.nc --method "${@:2}"
du -h cloudy.nc filled.nc

"${synth[@]}" --skip-dates $((dates - 2)) -o end.nc --truth truth.nc 2>log
halocline score filled.nc --truth truth.nc --time "$(date -u -d "2021-01-01 + $((dates - 2)) days" +%F)/"
