package jobs

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"eddyline/configs"
	"eddyline/internal/files"
	"eddyline/parallel"
	"eddyline/surrogate"
	"eddyline/surrogate/fno"
)

var errNoSurrogate = usagef("the config has no [surrogate] section, so there is nothing to train or evaluate")

// checkSurrogateSettings finds, before any work, what would stop the training.
func (j *Job) checkSurrogateSettings() error {
	model, err := j.newModel([]surrogate.Case{j.caseOf(0)})
	if err != nil {
		return err
	}
	if err := cmp.Or(j.checkConfig(configs.AllSections), j.checkNames(metricsFile, errorsFile)); err != nil {
		return err
	}
	if files.Exists(j.Out) {
		finished, modelErr := j.stored(modelFile, "")
		_, checkpointErr := j.stored(checkpointFile, "")
		if err := cmp.Or(modelErr, checkpointErr); err != nil || finished != nil {
			return err
		}
	}
	_, err = j.device("train", model.Network)
	return stoppedIfInterrupted(err)
}

func (j *Job) newModel(training []surrogate.Case) (*surrogate.Model, error) {
	s := j.Settings.Surrogate
	model, err := surrogate.NewModel(surrogate.Kind(s.Kind), fno.Network{Width: s.Channels, Modes: s.Modes, Layers: s.Layers, Kernel: s.Kernel}, training)
	return model, Usage(err)
}

// Train makes model.safetensors, going on from a checkpoint if there is one. A model that is
// there and fits the settings and the data is kept.
func (j *Job) Train() (*Trained, error) {
	if j.Settings.Surrogate.Kind == "" {
		return nil, errNoSurrogate
	}
	data, err := j.openArchive(j.Settings.NeedsRealizations())
	defer data.close()
	if err = j.World.Agree(err); err != nil {
		return nil, err
	}
	finished, err := parallel.FromLeader(j.World.Group, func() (bool, error) { return j.prepareTraining(data.digest()) })
	if err != nil {
		return nil, err
	} else if finished {
		trained, err := readTrained(j.path(modelFile), false)
		return trained, j.World.Agree(err)
	}

	t, err := j.newTraining(data)
	if err = j.World.Agree(err); err != nil {
		return nil, err
	}
	place, err := j.placeTraining(t.Model.Network, j.Settings.Training.Batch)
	if err != nil {
		return nil, err
	}
	if !place.idle {
		err = t.start(data, place)
	}
	if t.trainer != nil {
		defer t.trainer.Close()
	}
	if err = j.World.Agree(err); err == nil && !place.idle {
		err = t.run()
	}
	if err = j.World.Agree(err); err != nil {
		return nil, err
	}
	return t.Trained, j.World.OnLeader(t.finish)
}

// prepareTraining reports whether the model asked for is already there.
func (j *Job) prepareTraining(digest string) (finished bool, err error) {
	model, err := j.stored(modelFile, digest)
	if err == nil && model == nil {
		_, err = j.stored(checkpointFile, digest)
	}
	if err != nil {
		return false, err
	}
	if err := j.enterDirectory(configs.ModelSections); err != nil {
		return false, err
	}
	if model != nil || !j.hasModel() { // while an earlier model is there, the config goes on describing it
		err = j.recordConfig(configs.ModelSections)
	}
	return model != nil, err
}

// training is a training in progress.
type training struct {
	*Trained
	job      *Job
	cases    []surrogate.Case
	trainer  *surrogate.Trainer
	lastSave time.Time

	replaceable map[string]bool // by identity
}

// timedRanks books the time of the gradients' sums.
type timedRanks struct {
	parallel.Group
	timing *Timing
}

func (r timedRanks) SumFloat32(dst, values []float32) {
	defer spend(&r.timing.Communication)()
	r.Group.SumFloat32(dst, values)
}

// newTraining returns the checkpoint's training, or a fresh one.
func (j *Job) newTraining(data *archive) (*training, error) {
	t := &training{job: j}
	var err error
	if t.Trained, err = j.stored(checkpointFile, data.digest()); err != nil {
		return nil, err
	} else if t.Trained == nil {
		t.Trained = &Trained{DataDigest: data.digest()}
	}
	t.Provenance, t.Data, t.Invalid = j.dataset.Provenance, j.dataPath(), data.invalid()
	t.Settings = j.Settings.TOML(configs.ModelSections, false)
	t.cases = data.trainingCases()
	if t.Model, err = j.newModel(t.cases); err != nil || !j.World.Leads() {
		return t, err
	}
	return t, t.noteReplaceable()
}

// start sets the trainer up. The training's clock runs from here.
func (t *training) start(data *archive, place trainingPlace) (err error) {
	j := t.job
	t.lastSave = time.Now()
	t.CompileSeconds += j.compileSeconds
	if !slices.Contains(t.Devices, place.device.String()) {
		t.Devices = append(t.Devices, place.device.String())
	}
	ranks := timedRanks{place.ranks, &t.Timing}
	t.trainer, err = j.newTrainer(t.Model, data, t.cases, place.device, j.World.Threads, ranks, t.state)
	return err
}

// finish puts the model in the place of the checkpoint.
func (t *training) finish() error {
	if err := t.trainer.Finish(); err != nil {
		return err
	}
	if err := t.save(modelFile); err != nil {
		return err
	}
	if err := cmp.Or(t.job.removeResults(), t.job.recordConfig(configs.ModelSections)); err != nil {
		return err
	}
	if t.isRival(checkpointFile) {
		return nil
	}
	return files.RemoveIfPresent(t.job.path(checkpointFile))
}

func (j *Job) newTrainer(m *surrogate.Model, data surrogate.Data, cases []surrogate.Case, device *fno.Device, threads int, ranks surrogate.Ranks, state *fno.State) (*surrogate.Trainer, error) {
	s := j.Settings.Training
	return surrogate.NewTrainer(m,
		surrogate.TrainingSet{Data: data, Cases: cases, Realizations: j.Settings.Surrogate.Realizations},
		surrogate.Options{
			Epochs: s.Epochs, Batch: s.Batch, LearningRate: s.LearningRate, Seed: uint64(s.Seed),
			RolloutShare: s.RolloutShare, ResidualWeight: s.ResidualWeight,
			Threads: threads, Device: device,
		}, ranks, state)
}

// run takes the remaining steps. Rank 0 writes the checkpoints; if it cannot, it asks all to stop.
func (t *training) run() (err error) {
	j, perEpoch, stopping := t.job, t.trainer.StepsPerEpoch(), false
	defer func(start time.Time) {
		t.Timing.Compute = time.Since(start).Seconds() - t.Timing.Communication - t.Timing.IO
	}(time.Now())
	for done, total := t.trainer.Progress(); done < total; done++ {
		loss, stop, stepErr := t.trainer.Step(err != nil || j.Stop.Load())
		if errors.Is(stepErr, surrogate.ErrOtherRank) {
			return nil // that rank has the error
		} else if stepErr != nil {
			return stepErr
		}
		if done%perEpoch == 0 {
			t.Losses = append(t.Losses, 0)
		}
		epochLoss := &t.Losses[len(t.Losses)-1]
		*epochLoss += (loss - *epochLoss) / float64(done%perEpoch+1)
		j.Progress.Update("train", float64(done+1)/float64(total), fmt.Sprintf("epoch %d, loss %.3g", len(t.Losses), *epochLoss))

		if stopping = stopping || stop; !t.trainer.Resumable() || done+1 == total {
			continue
		}
		if j.World.Leads() && err == nil && (stopping || time.Since(t.lastSave) >= j.Checkpoint) {
			err = t.save(checkpointFile)
		}
		if stopping {
			return cmp.Or(err, error(ErrStopped))
		}
	}
	return err
}

func (t *training) save(name string) (err error) {
	defer spend(&t.Timing.IO)()
	seconds, world := time.Since(t.lastSave).Seconds(), t.job.World
	t.Seconds, t.CoreSeconds = t.Seconds+seconds, t.CoreSeconds+seconds*float64(world.Size()*world.Threads)
	if t.state, err = t.trainer.State(); err != nil {
		return err
	}
	t.Steps, t.lastSave = t.state.Step, time.Now()
	return t.store(name)
}
