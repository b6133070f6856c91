# shellcheck shell=bash
# Shared by the batch scripts: starts the ranks, and brings the job back after its time limit or preemption.

# USR1 is SLURM's warning of the time limit. It may come at any time, even while modules load.
warned=''
trap 'warned=yes' USR1

# shellcheck source=slurm/site.sh
source "$(dirname "${BASH_SOURCE[0]}")/site.sh"

# Prints what SLURM has on record of this job under that name.
job_field() {
	scontrol show job "$SLURM_JOB_ID" | grep -Eo " $1=[^ ]*" | cut -d= -f2 || true
}

# A job submitted from another, such as the shell of `srun --pty`, inherits variables that describe that one.
unset SLURM_STEP_NUM_TASKS SLURM_PTY_PORT PMI_RANK PMI_SIZE PMI_JOBID PMIX_RANK
recorded_tasks=$(job_field NumTasks)
if [[ $recorded_tasks && $recorded_tasks != "${SLURM_NTASKS:-}" ]]; then
	unset SLURM_NTASKS
fi

# Prints how many tasks the job has room for. SLURM lists them by node, as in 64(x2),32.
count_tasks() {
	local group tasks nodes total=0
	for group in ${SLURM_TASKS_PER_NODE//,/ }; do
		read -r tasks nodes <<<"${group//[(x)]/ }"
		total=$((total + tasks * ${nodes:-1}))
	done
	echo "$total"
}

# If sbatch was given no number of tasks, the script's default_tasks holds, or else they fill the job's cores.
export SLURM_NTASKS=${SLURM_NTASKS:-${default_tasks:-$(count_tasks)}}
threads=${SLURM_CPUS_PER_TASK:-1}
read -ra launcher <<<"$EDDYLINE_LAUNCHER"
case $EDDYLINE_LAUNCHER in
	srun*)
		launcher+=(--cpus-per-task="$threads") # srun does not inherit it
		launcher+=(--wait=30)                  # if a signal kills a rank as it loads, the others would wait for ever
		;;
	*)
		launcher+=(--bind-to none) # mpirun would put all of a rank's threads on one core
		;;
esac

# During a partition's GraceTime, SLURM signals the ranks and not this script, so it has to be asked.
is_preempted() {
	[[ $(job_field PreemptTime) == [0-9]* ]]
}

# finish_stage STATUS: exits unless the stage succeeded, and first requeues a job that SLURM interrupted.
finish_stage() {
	local status=$1
	if ((status == 0)); then
		return
	fi
	if [[ $warned ]] || is_preempted; then
		# With Incomplete, SLURM refuses a job that scancel has ended or that it has requeued itself.
		scontrol requeue Incomplete "$SLURM_JOB_ID" || true
	fi
	exit "$status"
}

# run_stage STAGE ARGUMENTS...: exits unless the stage succeeds.
#
# On USR1 or TERM the ranks save their work. TERM comes from preemption, after which SLURM requeues
# the job itself, or from scancel, which ends it for good.
run_stage() {
	local child='' status=0
	trap 'warned=yes; kill -USR1 $child || true' USR1
	trap 'warned=""; kill -USR1 $child || true' TERM
	if [[ $warned ]]; then
		finish_stage 75
	fi
	"${launcher[@]}" -n "$SLURM_NTASKS" "$EDDYLINE" "$@" --threads "$threads" &
	child=$!
	while kill -0 $child 2>/dev/null; do # a signal interrupts wait
		wait $child || true
	done
	wait $child || status=$?
	finish_stage "$status"
}
