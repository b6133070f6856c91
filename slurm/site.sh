# shellcheck shell=bash
# All that differs from one cluster to the next. Edit it, and source it before calling sbatch.

# export SBATCH_ACCOUNT=my-project
# export SBATCH_PARTITION=preemptible
# export SBATCH_MEM_PER_CPU=2G   # if the cluster's default does not suit; sbatch --mem wins over it
# module load openmpi hdf5
# module load cuda   # for cuBLAS, if you train on GPUs

EDDYLINE_SLURM=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
export EDDYLINE_SLURM

# The program: that of this checkout or installation, or else the one on the PATH.
export EDDYLINE=${EDDYLINE:-$(PATH=$EDDYLINE_SLURM/../bin:$EDDYLINE_SLURM/../../../bin:$PATH command -v eddyline)}

# What starts the ranks. MPICH needs "srun --mpi=pmi2"; "mpirun" suits either library.
export EDDYLINE_LAUNCHER=${EDDYLINE_LAUNCHER:-srun --mpi=pmix}
