//go:build integration

package tests

import (
	"strconv"
	"testing"
	"time"
)

// awaitRanks waits until both ranks of a job's current run have started, and so can get a signal.
func (c cluster) awaitRanks(job string) {
	c.await(job, "RUNNING")
	c.eventually("the ranks of job "+job, func() bool {
		return c.do("pgrep --count --full '^%s simulate' || true", binary) == "2"
	})
	time.Sleep(time.Second) // if a signal killed one rank as it loads, srun would wait long for the other
}

// preempt takes the node away from a job, and requires that the job returns to the queue.
func (c cluster) preempt(job string) {
	c.awaitRanks(job)
	c.do("srun --partition high --ntasks 2 true")
	c.await(job, "PENDING")
}

func TestIntegrationSLURMRequeuesAfterAGraceTime(t *testing.T) {
	c := newCluster(t, 2)
	preemptions := 2
	if stress {
		preemptions = 7 // more than SLURM's own limit on requeues
	}
	ensemble, training := c.chain("--partition=grace --ntasks=2", endless+" --out a")
	c.awaitFile("a/config.toml")
	for range preemptions {
		c.preempt(ensemble)
		if c.field(training, "JobState") != "PENDING" {
			t.Fatal("the training did not wait")
		}
		c.release(ensemble)
	}
	c.awaitRanks(ensemble)
	if c.field(ensemble, "Restarts") != strconv.Itoa(preemptions) {
		t.Errorf("%d preemptions gave %s restarts", preemptions, c.field(ensemble, "Restarts"))
	}

	// Earlier preemptions are no reason to requeue ranks that the user stops.
	c.do("scancel %s; scancel --signal=KILL %s.0", training, ensemble)
	c.await(ensemble, "FAILED")

	study := c.do(`sbatch --parsable --partition=grace "$EDDYLINE_SLURM/scale.sbatch" small.toml --ranks 2`)
	c.preempt(study)
}

func TestIntegrationSLURMLeavesAJobCancelledInItsGraceTime(t *testing.T) {
	c := newCluster(t, 2)
	// This rank is slow to save its work: it goes on until the test lets it end.
	c.write("eddyline", `#!/bin/bash
		trap 'touch signalled' TERM USR1
		touch started
		until [[ -e saved ]]; do sleep 0.1; done
		exit 75`)
	job := c.do(`chmod +x eddyline
		EDDYLINE=./eddyline sbatch --parsable --partition=grace --ntasks=1 "$EDDYLINE_SLURM/ensemble.sbatch"`)
	c.awaitFile("started")
	urgent := c.do("sbatch --parsable --partition=high --ntasks=2 --wrap true")
	c.awaitFile("signalled")
	c.do("scancel %s; touch saved", job)
	c.await(urgent, "COMPLETED")
	if c.field(job, "JobState") != "CANCELLED" {
		t.Errorf("the cancelled job is %s", c.field(job, "JobState"))
	}
}
