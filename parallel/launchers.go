package parallel

import (
	"os"
	"strconv"
	"strings"
)

// launch is what the environment tells of how this process was started.
type launch struct {
	launcher   string // empty if there is none, or it is another
	rank       int
	size       int  // the number of processes, or unknownSize
	sizeOnNode int  // those of them on this host, or unknownSize
	withoutMPI bool // the launcher offers no way to join them
}

// The launchers whose options the messages name.
const (
	mpirun = "mpirun"
	srun   = "srun"
)

const unknownSize = 0

// launchVariables are those by which an MPI launcher tells a process its place.
var launchVariables = []string{
	"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE",
	"PMI_RANK", "PMI_ID", "PMI_SIZE", "MPI_LOCALNRANKS",
	"PALS_RANKID", "PALS_LOCAL_SIZE",
	"PMIX_RANK", "PMIX_NAMESPACE",
}

// findLaunch reads the launcher's variables. Those of MPI's launchers come before SLURM's, because
// inside a job they use srun to start one helper task a node, whose variables the ranks inherit.
func findLaunch() launch {
	switch {
	case typedInSrunShell():
		return launch{launcher: srun, size: 1}

	case isSet("OMPI_COMM_WORLD_RANK") || isSet("OMPI_COMM_WORLD_SIZE"): // Open MPI
		return launch{
			launcher:   mpirun,
			rank:       number("OMPI_COMM_WORLD_RANK"),
			size:       number("OMPI_COMM_WORLD_SIZE"),
			sizeOnNode: number("OMPI_COMM_WORLD_LOCAL_SIZE"),
		}

	case isSet("PMI_ID"): // MPICH's mpiexec -pmi-port
		return launch{launcher: mpirun, rank: number("PMI_ID"), sizeOnNode: number("MPI_LOCALNRANKS")}

	case isSet("MPI_LOCALNRANKS"): // MPICH and its relatives
		return launch{
			launcher:   mpirun,
			rank:       number("PMI_RANK"),
			size:       number("PMI_SIZE"),
			sizeOnNode: number("MPI_LOCALNRANKS"),
		}

	case (isSet("PMI_RANK") || isSet("PMI_SIZE")) && !srunOffersPMI():
		return launch{rank: number("PMI_RANK"), size: number("PMI_SIZE"), sizeOnNode: number("PALS_LOCAL_SIZE")}

	case isSet("PALS_RANKID"): // HPE Cray
		return launch{rank: number("PALS_RANKID"), sizeOnNode: number("PALS_LOCAL_SIZE")}

	case isSet("PMIX_RANK") && !srunOffersPMIx():
		return launch{rank: number("PMIX_RANK")}

	case isSet("SLURM_STEP_NUM_TASKS"):
		return launch{
			launcher:   srun,
			rank:       number("SLURM_PROCID"),
			size:       number("SLURM_STEP_NUM_TASKS"),
			withoutMPI: !srunOffersPMI() && !srunOffersPMIx(),
		}

	default:
		return launch{size: 1}
	}
}

// srunOffersPMI reports whether the PMI_ variables are those of srun --mpi=pmi2.
func srunOffersPMI() bool {
	return strings.HasPrefix(os.Getenv("PMI_JOBID"), os.Getenv("SLURM_JOB_ID")+".")
}

// srunOffersPMIx reports whether the PMIX_ variables are those of srun --mpi=pmix.
func srunOffersPMIx() bool {
	return isSet("PMIX_RANK") && strings.HasPrefix(os.Getenv("PMIX_NAMESPACE"), "slurm.")
}

// fewestProcesses is how many were started at the least. A smaller world shows that MPI has not
// understood the launcher, and has made a world of each process.
func (l launch) fewestProcesses() int {
	return max(l.size, l.sizeOnNode, l.rank+1)
}

func isSet(variable string) bool { return os.Getenv(variable) != "" }

// number is a variable's value, or 0 if it has none.
func number(variable string) int {
	value, _ := strconv.Atoi(os.Getenv(variable))
	return value
}
