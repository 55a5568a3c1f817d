#!/usr/bin/env bash
# A training step against PyTorch's on one and two threads, and on two ranks.
# usage: ./run exec benchmarks/neural.sh PYTHON [NETWORK...]      PYTHON has torch; ./run test builds neural_step
set -euo pipefail
python=$1
networks=("${@:2}")
((${#networks[@]} > 0)) || networks=(dincae dincae-study lstm lstm-study)
seconds=0.7
# The program does the same for itself.
step=(env OPENBLAS_NUM_THREADS=1 neural_step)

{
  for threads in 1 2; do
    "$python" "$(dirname "${BASH_SOURCE[0]}")/neural_peer.py" "$threads" "$seconds" "${networks[@]}"
    "${step[@]}" "$threads" "$seconds" "${networks[@]}"
  done
  mpirun -n 2 "${step[@]}" 1 "$seconds" "${networks[@]}"
} | sort --stable --key 1,1
