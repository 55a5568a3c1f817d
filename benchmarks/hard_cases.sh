#!/usr/bin/env bash
# Scores on the cases with spikes, cloud edges and long gaps that are derived from the real cubes. Arguments go to `fill`.
set -euo pipefail
# shellcheck source=benchmarks/common.sh
source "$(dirname "$0")/common.sh"

"$python" "$shared/tools/make_hard_cases.py" cases
for case in cases/*/; do
  halocline fill "$case/gappy.nc" --mask "$case/gappy.nc#mask" -o out.nc "$@" 2>log
  echo "$(basename "$case") $("$python" "$shared/tools/score.py" "$case" out.nc)"
done
