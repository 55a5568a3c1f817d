#!/usr/bin/env bash
# `apply` on 10 million cells of eight bands, beside xarray with XGBoost and with scikit-learn's SVR. Both sides train
# the same model on valente2019, and write the prediction, its bounds and a flag, compressed at level 1.
# The peer's SVR takes minutes, and the same for each of the 40 dates. So it runs on the first date and on the first
# SVR_DATES, and the line through those two times is carried on to 40. SVR_DATES=40 runs it all.
set -euo pipefail
# shellcheck source=benchmarks/common.sh
source "$(dirname "$0")/common.sh"

table=$shared/data/tables/valente2019/matchups.csv
peer=("$python" "$benchmarks/apply_peer.py")
peer_seconds() { REPEATS=1 seconds "${peer[@]}" apply peer.model scene.nc "$1" peer.nc; }

"${peer[@]}" scene "$table" 40 scene.nc
for model in ${MODELS:-xgboost svr}; do
  halocline fit "$table" --target chl --bands 'rrs_*' --models "$model" --set svr.search=none -o "$model" 2>log
  "${peer[@]}" train "$table" "$model" peer.model
  dates=40
  if [[ $model == svr ]]; then dates=${SVR_DATES:-4}; fi
  theirs=$(peer_seconds "$dates")
  if ((dates < 40)); then
    one=$(peer_seconds 1)
    echo "the peer took $one s for one date, and $theirs s for $dates"
    theirs=$(awk "BEGIN { print $one + 39 * ($theirs - $one) / ($dates - 1) }")
  fi
  compare "$model, 10 million cells" "$(seconds halocline apply "$model" scene.nc -o ours.nc)" "$theirs"
done
