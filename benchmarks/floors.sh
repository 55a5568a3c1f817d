#!/usr/bin/env bash
# The phases of a large fill on one thread, beside the least that each could take. `./run test` builds `floors`.
set -euo pipefail
# shellcheck source=benchmarks/common.sh
source "$(dirname "$0")/common.sh"

halocline synth --shape 200,500,500 -o large.nc 2>log
halocline fill large.nc -o filled.nc 2>log
floors large.nc filled.nc
halocline bench --shape 200,500,500 --weak-shape 4,32,32 -o bench 2>log
grep -m 7 -A 1 -E '^ {8}"[a-z]+": \{' bench/bench.json | tr -d '{",\n' | sed 's/ *seconds://g; s/--/\n/g; s/  */ /g'
echo
