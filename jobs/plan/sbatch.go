package plan

import (
	"fmt"
	"math"
	"slices"

	"github.com/kballard/go-shellquote"
)

// sbatchLines submits the stages.
func (p *planner) sbatchLines() string {
	const mostTasks, mostTrainingTasks = 1024, 8
	const site = "source slurm/site.sh\n"
	if !p.config.HasSurrogate() {
		return site + "sbatch " + p.arguments(cpuResources(p.Stages, mostTasks), "ensemble.sbatch")
	}
	surrogate := p.Stages[len(p.Stages)-2:]
	training := p.arguments(cpuResources(surrogate, mostTrainingTasks), "train.sbatch")
	if p.Devices.WantsGPU() {
		training = p.arguments(gpuResources(p.GPU.Configured, surrogate[0], surrogate[1]), "train-gpu.sbatch")
	}
	if p.Out.Data != "" {
		return site + "sbatch " + training
	}
	simulation := p.arguments(cpuResources(p.Stages[:1], mostTasks), "ensemble.sbatch")
	return site + "job=$(sbatch --parsable " + simulation + ")\n" + `sbatch --dependency="afterany:${job%%;*}" ` + training
}

// arguments is those of sbatch for one of the scripts, quoted for a shell.
func (p *planner) arguments(resources []string, script string) string {
	command := []string{"slurm/" + script, p.Out.Source}
	return shellquote.Join(slices.Concat(resources, command, p.Flags(p.Out.Dir, p.Out.Data))...)
}

// resources asks for twice the time.
func resources(tasks, seconds, bytesPerCPU float64) []string {
	return []string{
		fmt.Sprintf("--ntasks=%.0f", tasks),
		fmt.Sprintf("--time=%.0f", 10+2*seconds/60),
		fmt.Sprintf("--mem-per-cpu=%.0fM", 100*math.Ceil(bytesPerCPU/1e8)),
	}
}

// cpuResources asks for enough tasks to finish in about an hour.
func cpuResources(stages []Stage, mostTasks float64) []string {
	seconds, memory := 0.0, 0.0
	for _, stage := range stages {
		seconds, memory = seconds+stage.Seconds, max(memory, stage.Memory)
	}
	tasks := min(mostTasks, max(1, math.Ceil(seconds/3600)))
	return resources(tasks, seconds/tasks, memory)
}

func gpuResources(choice GPUChoice, train, evaluate Stage) []string {
	const cpusPerTask, driverBytes = 4, 4e9 // as in the script; for NVIDIA's libraries
	tasks := float64(choice.GPUs)
	seconds := choice.Seconds + evaluate.Seconds/tasks/cpusPerTask
	return resources(tasks, seconds, evaluate.Memory+(train.Memory+driverBytes)/cpusPerTask)
}
