package jobs

import (
	"fmt"
	"math"
	"slices"

	"github.com/kballard/go-shellquote"
)

// sbatchLines submits the plan's stages.
func (j *Job) sbatchLines(p *Plan) string {
	const mostTasks, mostTrainingTasks = 1024, 8
	line := func(resources []string, script string) string {
		return shellquote.Join(slices.Concat(resources, []string{"slurm/" + script, j.Config}, j.childFlags(j.Out, j.Data))...)
	}
	const site = "source slurm/site.sh\n"
	if j.Settings.Surrogate.Kind == "" {
		return site + "sbatch " + line(cpuResources(p.Stages, mostTasks), "ensemble.sbatch")
	}
	surrogate := p.Stages[len(p.Stages)-2:]
	training := line(cpuResources(surrogate, mostTrainingTasks), "train.sbatch")
	if j.wantsGPU() {
		training = line(gpuResources(p.GPU.Configured, surrogate[0], surrogate[1]), "train-gpu.sbatch")
	}
	if j.Data != "" {
		return site + "sbatch " + training
	}
	return site + "job=$(sbatch --parsable " + line(cpuResources(p.Stages[:1], mostTasks), "ensemble.sbatch") + ")\n" +
		`sbatch --dependency="afterany:${job%%;*}" ` + training
}

// resources asks for twice the time.
func resources(tasks, seconds, bytesPerCPU float64) []string {
	return []string{fmt.Sprintf("--ntasks=%.0f", tasks), fmt.Sprintf("--time=%.0f", 10+2*seconds/60), fmt.Sprintf("--mem-per-cpu=%.0fM", 100*math.Ceil(bytesPerCPU/1e8))}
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
	return resources(tasks, choice.Seconds+evaluate.Seconds/tasks/cpusPerTask, evaluate.Memory+(train.Memory+driverBytes)/cpusPerTask)
}
