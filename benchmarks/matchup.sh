#!/usr/bin/env bash
# `matchup` of 100,000 samples at five lags against 1,000 daily files: its time, and the bytes that it reads.
set -euo pipefail
# shellcheck source=benchmarks/common.sh
source "$(dirname "$0")/common.sh"

halocline synth --shape 1000,300,300 --water 0.9 --missing 0.5 -o cube.nc 2>log
mkdir days
"$python" "$benchmarks/stack_peer.py" split cube.nc days
"$python" - <<'END'
import numpy as np, pandas as pd, xarray as xr
cube, random = xr.open_dataset("cube.nc"), np.random.default_rng(0)
pd.DataFrame({axis: random.choice(cube[axis], 100000) for axis in ("time", "lat", "lon")}).to_csv("samples.csv", index=False)
END

matchup=(halocline matchup samples.csv --with 'days#chlor_a' --lags "0,7,14,21,28" -o pairs.csv)
echo "$(seconds "${matchup[@]}") s"
# Linux adds what a child has read to its parent's count.
bytes_read() { awk '$1 == "rchar:" { print $2 }' "/proc/$$/io"; }
before=$(bytes_read)
"${matchup[@]}" 2>log
echo "read $(($(bytes_read) - before)) bytes; the inputs hold $(cat days/* samples.csv | wc -c)"
