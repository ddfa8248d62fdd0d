#!/bin/bash
# A Slurm job with a rank for each card. Its arguments are partita's:
#
#   sbatch --nodes 8 slurm.sh cg A.mtx --pc amg
#
# Without cards: sbatch --gpus-per-node 0 --ntasks-per-node CORES --cpus-per-task 1 slurm.sh ...
#SBATCH --job-name partita
#SBATCH --nodes 1
#SBATCH --ntasks-per-node 4
#SBATCH --gpus-per-node 4
#SBATCH --cpus-per-task 2
#SBATCH --time 1:00:00
set -euo pipefail

export OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK OMP_PLACES=cores OMP_PROC_BIND=true
step=(--mpi "${PARTITA_PMI:-pmix}" --cpus-per-task "$SLURM_CPUS_PER_TASK" --cpu-bind cores --kill-on-bad-exit)
devices=0
if ((${SLURM_GPUS_ON_NODE:-0} > 0)); then
  # Each rank sees one card, the nearest to its cores. With --devices 1, a missing card is an error.
  step+=(--gpu-bind single:1)
  devices=1
fi
srun "${step[@]}" "${PARTITA:-partita}" "$@" --devices $devices
