# shellcheck shell=bash
# Shared by the batch scripts: starts the ranks, and brings the job back after its time limit.

# shellcheck source=slurm/site.sh
source "$(dirname "${BASH_SOURCE[0]}")/site.sh"

threads=${SLURM_CPUS_PER_TASK:-1}
read -ra launcher <<<"$EDDYLINE_LAUNCHER"
case $EDDYLINE_LAUNCHER in
	srun*) launcher+=(--cpus-per-task="$threads") ;; # srun does not inherit it
	*) launcher+=(--bind-to none) ;;                 # mpirun would put all of a rank's threads on one core
esac

# run_stage STAGE ARGUMENTS...: exits unless the stage succeeds.
#
# USR1 is SLURM's warning of the time limit: the ranks save their work and the job is requeued.
# TERM is preemption, after which SLURM requeues the job itself, or scancel, which ends it for good.
run_stage() {
	local child='' status=0 warned='' ended=''
	trap 'warned=yes; kill -USR1 $child || true' USR1
	trap 'ended=yes; kill -USR1 $child || true' TERM
	"${launcher[@]}" -n "$SLURM_NTASKS" "$EDDYLINE" "$@" --threads "$threads" &
	child=$!
	while kill -0 $child 2>/dev/null; do wait $child || true; done # a signal interrupts wait
	wait $child || status=$?
	if [[ $warned && ! $ended ]] && ((status == 75 || status == 128 + 10)); then # 10: USR1 during start-up
		scontrol requeue "$SLURM_JOB_ID"
	fi
	((status == 0)) || exit $status
}
