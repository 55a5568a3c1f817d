#!/usr/bin/env bash
# Strong and weak scaling on 1, 2, 4 and so on of the ranks that are allocated. Run it in a directory that all nodes share:
#
#   sbatch --nodes=16 --ntasks-per-node=32 --partition=NAME slurm/scaling_sweep.sh
#
#SBATCH --job-name=halocline-scaling
#SBATCH --cpus-per-task=1
#SBATCH --exclusive
#SBATCH --time=120
set -euo pipefail

export OPENBLAS_NUM_THREADS=1
srun --mpi="${MPI_PLUGIN:-pmix}" --cpus-per-task="$SLURM_CPUS_PER_TASK" halocline bench \
  --shape "${SHAPE:-200,2000,2000}" --weak-shape "${WEAK_SHAPE:-200,250,250}" -o "scaling-$SLURM_JOB_ID"
