#!/usr/bin/env bash
# KNN and the forests beside scikit-learn, on one case: the time of the whole process, and the error.
set -euo pipefail
# shellcheck source=benchmarks/common.sh
source "$(dirname "$0")/common.sh"

case=$shared/data/cases/${1:-pacific_sst}
for method in knn random-forest extra-trees; do
  ours=$(seconds halocline fill "$case/gappy.nc" --mask "$case/gappy.nc#mask" --method "$method" -o ours.nc)
  compare "$method" "$ours" "$(REPEATS=1 seconds "$python" "$benchmarks/sklearn_peer.py" "$method" "$case/gappy.nc" "${2:-sst}" peer.nc)"
  for file in ours peer; do echo "  $file: $("$python" "$shared/tools/score.py" "$case" $file.nc | cut -d, -f1)}"; done
done
