#!/usr/bin/env bash
# The errors and times of docs/accuracy.md and docs/performance.md, but for the largest cubes, in about 20 minutes on 2 cores.
#
#   ./run test && PEER_PYTHON=... [CDO=...] [FORTRAN_DINEOF=...] [TORCH_PYTHON=...] ./run exec benchmarks/all.sh
set -euo pipefail
# shellcheck source=benchmarks/common.sh
source "$(dirname "$0")/common.sh"

section() {
  printf '\n== %s\n' "${*//$benchmarks\//}"
  "$@"
}

section "$benchmarks/accuracy.sh"
for method in xgboost idw dineof; do SEEDS=1 section "$benchmarks/accuracy.sh" --method "$method"; done
for name in hard_cases fill corners methods floors sklearn stack apply matchup stations; do section "$benchmarks/$name.sh"; done
section scorer_benchmark
if [[ ${FORTRAN_DINEOF:-} ]]; then
  section "$benchmarks/other_cubes.sh"
  section "$python" "$benchmarks/dineof.py" speed "$FORTRAN_DINEOF" "$work" "$shared/data/cases/bc_chl_2021/gappy.nc"
fi
if [[ ${TORCH_PYTHON:-} ]]; then section "$benchmarks/neural.sh" "$TORCH_PYTHON"; fi
