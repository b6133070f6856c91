# shellcheck shell=bash
# All that differs from one cluster to the next. Edit it, and source it before calling sbatch.

# export SBATCH_ACCOUNT=my-project
# export SBATCH_PARTITION=preemptible
# module load openmpi hdf5

EDDYLINE_SLURM=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
export EDDYLINE_SLURM

# The program: the one on the PATH, or else this checkout's.
export EDDYLINE=${EDDYLINE:-$(command -v eddyline || echo "$EDDYLINE_SLURM/../bin/eddyline")}

# What starts the ranks. MPICH needs "srun --mpi=pmi2"; "mpirun" suits either library.
export EDDYLINE_LAUNCHER=${EDDYLINE_LAUNCHER:-srun --mpi=pmix}
