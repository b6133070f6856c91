#!/usr/bin/env bash
# A scaling study on 1, 2, 4, ... of the job's tasks:  sbatch slurm/scale.sbatch CONFIG [--ranks 8,16,32]
#
# Strong scaling on one rank takes --seconds × the tasks, so begin a large study at more ranks.
#SBATCH --job-name=eddyline-scale
#SBATCH --ntasks=32
#SBATCH --exclusive
#SBATCH --time=4:00:00
#SBATCH --mem-per-cpu=1G
set -euo pipefail
# shellcheck source=slurm/launch.sh
source "${EDDYLINE_SLURM:-slurm}/launch.sh"

"$EDDYLINE" scale "$@" --launcher "${launcher[*]}" --rank-threads "$threads"
