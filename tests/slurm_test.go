//go:build integration

package tests

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

const slurmConf = `ClusterName=test
SlurmctldHost=localhost
SlurmUser=root
AuthInfo=socket=DIR/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=DIR
SlurmdSpoolDir=DIR/spool
SlurmctldPidFile=DIR/slurmctld.pid
SlurmdPidFile=DIR/slurmd.pid
SlurmctldLogFile=DIR/slurmctld.log
SlurmdLogFile=DIR/slurmd.log
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
GresTypes=gpu
NodeName=localhost NodeAddr=127.0.0.1 CPUs=CORES RealMemory=80000 Gres=gpu:2
PartitionName=low Nodes=localhost Default=YES PriorityTier=1
PartitionName=grace Nodes=localhost PriorityTier=1 GraceTime=60
PartitionName=high Nodes=localhost PriorityTier=2 PreemptMode=OFF
`

// cluster is a real SLURM of one node, in a network namespace of its own.
type cluster struct {
	bench
	name string
}

// newCluster starts a cluster whose node claims to have that many cores.
func newCluster(t *testing.T, cores int) cluster {
	b, dir := newBench(t), t.TempDir()
	conf := strings.NewReplacer("DIR", dir, "CORES", strconv.Itoa(cores)).Replace(slurmConf)
	b.check(os.WriteFile(dir+"/slurm.conf", []byte(conf), 0o666))
	// any device files will do
	b.check(os.WriteFile(dir+"/gres.conf", []byte("Name=gpu File=/dev/zero\nName=gpu File=/dev/full\n"), 0o666))
	c := cluster{b.with("SLURM_CONF="+dir+"/slurm.conf", "EDDYLINE="+binary, "OMPI_ALLOW_RUN_AS_ROOT=1",
		"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1"), b.namespace("s")}
	t.Cleanup(func() {
		if t.Failed() {
			logs, _ := exec.Command("bash", "-c", `tail -n 30 "$0"/*.log "$1"/*.out`, dir, b.dir).CombinedOutput()
			t.Log(string(logs))
		}
	})
	c.do(`cd %s; mkdir spool; ip address add 127.0.0.2/8 dev lo; mungekey --keyfile key
		munged --force --socket $PWD/munge.socket --key-file $PWD/key \
			--log-file $PWD/munge.log --pid-file $PWD/munge.pid --seed-file $PWD/seed
		slurmctld; slurmd -N localhost`, dir)
	c.eventually("the node", func() bool { return c.do("sinfo --noheader --partition low --format %%t") == "idle" })
	return c
}

// do runs shell commands as a user of the cluster would, with the site's settings.
func (c cluster) do(format string, arguments ...any) string {
	c.Helper()
	p := c.startProgram("nsenter", "--net=/run/netns/"+c.name, "bash", "-ec",
		`source "$0/slurm/site.sh"; `+fmt.Sprintf(format, arguments...), repository)
	p.wait(0)
	return strings.TrimSpace(p.stdout.String())
}

func (c cluster) field(job, name string) string {
	return regexp.MustCompile(` ` + name + `=(\S+)`).FindStringSubmatch(c.do("scontrol --oneliner show job %s", job))[1]
}

func (c cluster) await(job, state string) {
	c.Helper()
	c.eventually("job "+job+" to be "+state, func() bool {
		now := c.field(job, "JobState")
		if now != state && (now == "FAILED" || now == "COMPLETED" || now == "TIMEOUT") {
			c.Fatalf("job %s is %s, not %s", job, now, state)
		}
		return now == state
	})
}

// release lets a requeued job start without the two minutes that SLURM makes it wait.
func (c cluster) release(job string) {
	c.await(job, "PENDING")
	c.do("sleep 2; scontrol update JobId=%s StartTime=now", job) // within the same second its credential is still revoked
}

// aWhile is some seconds of work on two cores.
const aWhile = "learn.toml --set ensemble.realizations=8000 --set flow.velocity=" + `'{from=3,to=6,count=31}'`

// awaitSavedWork waits until a run has saved some realizations.
func (c cluster) awaitSavedWork(dir string) {
	someSaved := regexp.MustCompile(`realizations +[1-9]`)
	c.eventually("saved work in "+dir, func() bool {
		return someSaved.MatchString(c.sh("sleep 0.05; %s status %s || true", binary, dir))
	})
}

// chain submits an ensemble with those options of sbatch, and a training that waits for it.
func (c cluster) chain(options, arguments string) (ensemble, training string) {
	output := c.do(`ENSEMBLE_OPTIONS=%q "$EDDYLINE_SLURM/chain.sh" %s`, options, arguments)
	_, err := fmt.Sscanf(output, "ensemble %s training %s", &ensemble, &training)
	c.check(err)
	return ensemble, training
}

func TestIntegrationSLURM(t *testing.T) {
	c := newCluster(t, 2)
	c.sh("%s run %s --out undisturbed --threads 1", binary, aWhile)

	// A chain whose ensemble is preempted, under srun.
	ensemble, training := c.chain("--ntasks=2", aWhile+" --out preempted")
	c.awaitSavedWork("preempted")
	c.do("srun --partition high --ntasks 2 true")
	c.await(ensemble, "PENDING")
	if c.glob("preempted/*.h5") != nil || c.field(training, "JobState") != "PENDING" {
		t.Fatal("the ensemble was not interrupted, or the training did not wait")
	}
	c.release(ensemble)
	c.await(training, "COMPLETED")
	c.sameData("preempted", "undisturbed")
	if gap := c.weightGap("preempted/model.safetensors", "undisturbed/model.safetensors"); gap != 0 ||
		c.glob("preempted/metrics.json") == nil {
		t.Errorf("the weights differ by %g, or were not evaluated", gap)
	}

	// A job that reaches the warning before its time limit, under mpirun. SLURM looks at limits
	// only every 30 s, so the ranks are kept waiting until it has.
	job := c.do(`EDDYLINE_LAUNCHER=mpirun sbatch --parsable --ntasks=2 "$EDDYLINE_SLURM/ensemble.sbatch" %s --out `+
		`limited`, aWhile)
	c.awaitSavedWork("limited")
	c.do(`pkill -STOP --full '^%s simulate'; scontrol update JobId=%s TimeLimit=2`, binary, job)
	c.eventually("the warning", func() bool {
		return c.do(`grep -c 'Forwarding signal' slurm-%s.out || true`, job) != "0"
	})
	c.do(`scontrol update JobId=%s TimeLimit=60; pkill -CONT --full '^%s simulate'`, job, binary)
	c.release(job)
	c.await(job, "COMPLETED")
	c.contains(string(c.read("slurm-"+job+".out")), "stopped on request")
	c.sameData("limited", "undisturbed")

	// One rank with threads, warned under srun and then cancelled.
	job = c.do(`sbatch --parsable --ntasks=1 --cpus-per-task=2 "$EDDYLINE_SLURM/ensemble.sbatch" %s --out cancelled`,
		aWhile)
	c.awaitSavedWork("cancelled")
	c.do("scancel --batch --signal=USR1 %s", job)
	c.release(job)
	c.await(job, "RUNNING")
	c.do("scancel %s", job)
	c.await(job, "CANCELLED")

	scale := c.do(`sbatch --parsable --ntasks=2 "$EDDYLINE_SLURM/scale.sbatch" small.toml --out s --seconds 0.05 ` +
		`--repeats 1`)
	c.await(scale, "COMPLETED")
	if rows := len(c.columns("s/scaling.csv")["ranks"]); rows != 4 || c.field(job, "JobState") != "CANCELLED" {
		t.Errorf("the study has %d points, or the cancelled job came back", rows)
	}

	p := c.startProgram("nsenter", "--net=/run/netns/"+c.name, "srun", "--mpi=none", "--ntasks=2", binary, "simulate",
		"small.toml")
	p.wait(2)
	c.contains(p.stderr.String(), "srun --mpi=pmix")
}

func TestIntegrationSLURMGivesEachRankAGPU(t *testing.T) {
	c := newCluster(t, 2)
	c.bench = c.withIdleGPUs()
	for _, request := range []string{"--gpus-per-task=1", "--gpus=2"} { // a rank sees its own, or both
		ranks := strings.Split(c.do("srun --mpi=pmix --ntasks=2 %s %s doctor", request, binary), "\nrank ")[1:]
		c.contains(ranks[0], "idle card 0")
		c.contains(ranks[1], "idle card 1")
	}
	c.run("simulate learn.toml")
	for _, script := range []string{`"$EDDYLINE_SLURM/train-gpu.sbatch"`, `--gpus=2 "$EDDYLINE_SLURM/train.sbatch"`} {
		job := c.do("sbatch --parsable --ntasks=2 --cpus-per-task=1 %s learn.toml", script)
		c.await(job, "FAILED")
		c.contains(string(c.read("slurm-"+job+".out")), "cannot train on a GPU", "idle card 0 differs from the CPU's")
	}
}
