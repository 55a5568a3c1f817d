#!/usr/bin/env bash
# Times `halocline dineof` on a cube of 1,095 dates, and on one with ten times the pixels and observations. Both take
# the same number of iterations. It needs 5 GB in TMPDIR.
set -euo pipefail
# shellcheck source=benchmarks/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

for side in 200 632; do
  cube=cube_$side.nc
  halocline synth --shape "1095,$side,$side" --water 0.5 --missing 0.9 --format cdf5 -o "$cube"
  cat >dineof.init <<TEXT
data = ['$cube#chlor_a']
mask = ['$cube#mask']
time = '$cube#time'
results = ['filled.nc#chlor_a']
Output = './'
alpha = 0.01
numit = 3
neini = 1
nev = 3
nitemax = 100
toliter = 0
rec = 1
eof = 0
norm = 0
seed = 1
TEXT
  /usr/bin/time --format "%e s, %U s user, %S s system, peak %M KiB" halocline dineof dineof.init 2>&1 |
    grep -E 'Missing data|peak|error:'
  rm filled.nc
done
