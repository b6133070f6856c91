#!/usr/bin/env bash
# Submits an ensemble, and a training that waits for it:  slurm/chain.sh CONFIG [--out DIR] [--set ...]
#
# ENSEMBLE_OPTIONS and TRAIN_OPTIONS are given to sbatch. TRAIN_SCRIPT=train-gpu.sbatch trains on GPUs.
set -euo pipefail
# shellcheck source=slurm/site.sh
source "$(dirname "$0")/site.sh"
read -ra ensemble_options <<<"${ENSEMBLE_OPTIONS:-}"
read -ra train_options <<<"${TRAIN_OPTIONS:-}"

# The ensemble has 32 tasks, unless its options count tasks or nodes.
counts='(^| )(-n|-N|--ntasks|--nodes)'
if [[ ! ${ENSEMBLE_OPTIONS:-} =~ $counts ]]; then
	ensemble_options+=(--ntasks=32)
fi

ensemble=$(sbatch --parsable "${ensemble_options[@]}" "$EDDYLINE_SLURM/ensemble.sbatch" "$@")
# afterany, so that one invalid case does not cost the others their surrogate. A requeued job has
# not ended, and training refuses a dataset that is unfinished.
training=$(sbatch --parsable --dependency="afterany:${ensemble%%;*}" "${train_options[@]}" \
	"$EDDYLINE_SLURM/${TRAIN_SCRIPT:-train.sbatch}" "$@")
echo "ensemble ${ensemble%%;*} training ${training%%;*}"
