#!/usr/bin/env bash
# `stations` on 100 generated stations of 10 years, beside the same job in pandas and XGBoost. Then 10 million raw
# readings, to daily means and filled, beside pandas making the means alone.
set -euo pipefail
# shellcheck source=benchmarks/common.sh
source "$(dirname "$0")/common.sh"

peer=("$python" "$benchmarks/stations_peer.py")
"${peer[@]}" network daily.csv truth.csv
compare "100 stations of 10 years" "$(seconds halocline stations daily.csv --var salinity -o ours.csv)" \
  "$(seconds "${peer[@]}" fill daily.csv peer.csv)"
for filled in ours.csv peer.csv; do "${peer[@]}" score "$filled" truth.csv; done

# Each day of 29 stations becomes 96 readings.
awk -F, 'NR == 1 { print "station,time,salinity"; for (i = 0; i < 96; i++) clock[i] = sprintf("T%02d:%02d:00Z,", i / 4, i % 4 * 15) }
  NR > 1 && $2 < "s029" { for (i = 0; i < 96; i++) print $2 "," $1 clock[i] $3 }' daily.csv >raw.csv
means='import pandas; pandas.read_csv("raw.csv", parse_dates=["time"]).set_index("time").groupby("station").salinity.resample("D").mean()'
compare "$(($(wc -l <raw.csv) - 1)) raw rows" "$(seconds halocline stations raw.csv --var salinity --daily -o ours.csv)" \
  "$(REPEATS=1 seconds "$python" -c "$means")"
