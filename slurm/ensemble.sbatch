#!/usr/bin/env bash
# Simulates a config's ensembles:  sbatch slurm/ensemble.sbatch CONFIG [--out DIR] [--set ...]
#
# This is one rank a core. For one a socket, give sbatch --ntasks=SOCKETS --cpus-per-task=CORES.
# `eddyline plan CONFIG` works out the tasks, time and memory.
#SBATCH --job-name=eddyline-ensemble
#SBATCH --ntasks=32
#SBATCH --time=4:00:00
#SBATCH --mem-per-cpu=500M
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail
# shellcheck source=slurm/launch.sh
source "${EDDYLINE_SLURM:-slurm}/launch.sh"

run_stage simulate "$@"
