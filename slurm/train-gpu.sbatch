#!/usr/bin/env bash
# Trains and evaluates a surrogate with one rank a GPU:  sbatch slurm/train-gpu.sbatch CONFIG [...]
#
# More GPUs (--ntasks) pay only with a large training.batch: eddyline plan, given
# --set training.device=cuda, says how many. The cores make batches, and evaluate. See docs/gpus.md.
#
# --gpus-per-task needs a number of tasks. --extra-node-info=1 (a node of at least one socket) implies
# one task a node and, unlike --ntasks=1, gives way to a user's --ntasks-per-node.
#SBATCH --job-name=eddyline-train-gpu
#SBATCH --extra-node-info=1
#SBATCH --gpus-per-task=1
#SBATCH --cpus-per-task=4
#SBATCH --time=1:00:00
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail
# shellcheck source=slurm/launch.sh
source "${EDDYLINE_SLURM:-slurm}/launch.sh"

run_stage train "$@" --evaluate --set training.device=cuda
