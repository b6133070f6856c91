#!/usr/bin/env bash
# Simulates a config's ensembles:  sbatch slurm/ensemble.sbatch CONFIG [--out DIR] [--set ...]
#
# Give sbatch --ntasks=CORES for one rank a core, or --ntasks=SOCKETS --cpus-per-task=CORES for one
# a socket. `eddyline plan CONFIG` works out the tasks, time and memory.
#
# No script here sets --ntasks or memory: sbatch would let them override a user's --ntasks-per-node,
# and refuse a user's --mem.
#SBATCH --job-name=eddyline-ensemble
#SBATCH --time=4:00:00
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail
# shellcheck source=slurm/launch.sh
source "${EDDYLINE_SLURM:-slurm}/launch.sh"

if ((SLURM_NTASKS * threads == 1)); then
	echo "note: this job has one core. For more, give sbatch --ntasks, as eddyline plan suggests" >&2
fi
run_stage simulate "$@"
