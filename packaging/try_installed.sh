#!/usr/bin/env bash
# Runs the main job with the halocline and mpirun on PATH, in a directory of its own. It uses both modules.
set -euo pipefail

directory=$(mktemp -d)
trap 'rm -rf "$directory"' EXIT
cd "$directory"
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe

halocline --version
halocline synth --shape 30,64,80 --missing 0.6 -o cloudy.nc --truth truth.nc
halocline fill cloudy.nc -o alone.nc
mpirun -n 2 halocline fill cloudy.nc -o filled.nc
halocline score filled.nc --truth truth.nc | tee score.txt
halocline score alone.nc --truth truth.nc | diff - score.txt

mpirun -n 2 halocline fill cloudy.nc --method dineof --set solver=exact --set nev=3 --format cdf5 -o dineof.nc
mpirun -n 2 halocline fill cloudy.nc --method dincae --set epochs=1 --set examples=100 -o network.nc
halocline summarize network.nc -o months.tif
halocline info months.tif
halocline report filled.nc -o report.html
grep -q 'data:image/png' report.html
echo "$(command -v halocline) works"
