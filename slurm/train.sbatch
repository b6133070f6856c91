#!/usr/bin/env bash
# Trains and evaluates a surrogate on CPUs:  sbatch slurm/train.sbatch CONFIG [--out DIR] [--set ...]
#
# Threads share a gradient for nothing and ranks do not, so fill a node with threads first. More
# cores in all than training.batch has samples gain nothing.
#SBATCH --job-name=eddyline-train
#SBATCH --time=4:00:00
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail
# Unless told otherwise, take one task a node, even where SLURM hands out whole nodes.
default_tasks=$((SLURM_JOB_NUM_NODES * ${SLURM_NTASKS_PER_NODE:-1}))
# shellcheck source=slurm/launch.sh
source "${EDDYLINE_SLURM:-slurm}/launch.sh"

run_stage train "$@" --evaluate
