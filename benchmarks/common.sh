# shellcheck shell=bash
# What the benchmarks share. Run each as `./run exec benchmarks/NAME.sh`, with PEER_PYTHON naming the peers' Python.

benchmarks=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
export shared=$benchmarks/../../shared python=${PEER_PYTHON:-python3}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit

# Prints the shortest wall time of REPEATS runs, in seconds.
seconds() {
  local run start
  for ((run = 0; run < ${REPEATS:-3}; run++)); do
    start=$EPOCHREALTIME
    "$@" >log 2>&1 || { cat log >&2 && kill $$; }
    echo "$start $EPOCHREALTIME"
  done | awk 'NR == 1 || $2 - $1 < best { best = $2 - $1 } END { printf "%.2f", best }'
}

# Takes a label, our time and the other time.
compare() {
  awk -v label="$1" -v ours="$2" -v other="$3" \
    'BEGIN { printf "%-46s %7.2f s against %7.2f s: %5.2fx\n", label, ours, other, other / ours }'
}
