#!/usr/bin/env bash
# A scaling study on 1, 2, 4, ... of the job's tasks:  sbatch slurm/scale.sbatch CONFIG [--ranks 8,16,32]
#
# Unless sbatch is given a number of tasks or nodes, the job has the cores of one whole node.
# Strong scaling on one rank takes --seconds × the tasks, so begin a large study at more ranks.
#SBATCH --job-name=eddyline-scale
#SBATCH --exclusive
#SBATCH --time=4:00:00
set -euo pipefail
# shellcheck source=slurm/launch.sh
source "${EDDYLINE_SLURM:-slurm}/launch.sh"

status=0
"$EDDYLINE" scale "$@" --launcher "${launcher[*]}" --rank-threads "$threads" || status=$?
finish_stage "$status"
