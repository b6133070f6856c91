// Package train is the stage that trains a surrogate on a finished dataset.
package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"eddyline/configs"
	"eddyline/internal/failure"
	"eddyline/internal/files"
	"eddyline/io/modelfile"
	"eddyline/io/rundir"
	"eddyline/jobs/device"
	"eddyline/jobs/results"
	"eddyline/jobs/session"
	"eddyline/jobs/sweep"
	"eddyline/parallel"
	"eddyline/surrogate"
	"eddyline/surrogate/fno"
)

// ErrNoSurrogate is the error for a config that asks for none.
var ErrNoSurrogate = failure.Usagef("the config has no [surrogate] section, so there is nothing to train or evaluate")

// Input is what a training is asked for.
type Input struct {
	Sweep   *sweep.Sweep
	Out     rundir.Output
	Devices *device.Chooser
	Retrain bool   // replace a model that was trained on other settings or data
	From    string // if not empty, the file of a model whose weights to start from
}

// Outcome is the model, and where this process's time went.
type Outcome struct {
	*modelfile.Trained
	Timing session.Timing
}

// NewModel returns the config's model for some training cases, without weights.
func NewModel(config *configs.Config, training []surrogate.Case) (*surrogate.Model, error) {
	model, err := surrogate.NewModel(config.Surrogate.Kind, config.Network(), training)
	return model, failure.Usage(err)
}

// Options is the config's, for a trainer on a device or on so many threads.
func Options(config *configs.Config, on *fno.Device, threads int) surrogate.Options {
	t := config.Training
	return surrogate.Options{
		Epochs: t.Epochs, Batch: t.Batch, LearningRate: t.LearningRate, Seed: uint64(t.Seed),
		RolloutShare: t.RolloutShare, ResidualWeight: t.ResidualWeight,
		Threads: threads, Device: on,
	}
}

// Check finds, before the data are there, what would stop the training. Only rank 0 calls it.
func Check(ctx context.Context, in Input) error {
	model, err := NewModel(in.Sweep.Config, []surrogate.Case{in.Sweep.ForModel(in.Sweep.At(0), 0)})
	if err != nil {
		return err
	}
	if err := in.Out.CheckConfig(configs.AllSections); err != nil {
		return err
	}
	if err := in.Out.CheckNames(rundir.Metrics, rundir.Errors, rundir.Log); err != nil {
		return err
	}
	if err := in.checkParent(model); err != nil {
		return err
	}
	if files.Exists(in.Out.String()) {
		finished, modelErr := in.Out.Usable(rundir.Model, "", in.Retrain)
		_, checkpointErr := in.Out.Usable(rundir.Checkpoint, "", in.Retrain)
		if err := cmp.Or(modelErr, checkpointErr); err != nil || finished != nil {
			return err
		}
	}
	_, err = in.Devices.For(ctx, "train", model.Network)
	return device.StoppedIfInterrupted(err)
}

// training is one in progress.
type training struct {
	Outcome
	session session.Session
	in      Input
	data    *results.Archive

	cases    []surrogate.Case   // with the validation cases last
	parent   *surrogate.Model   // of --from, or nil
	trainer  *surrogate.Trainer // nil on a rank that is idle
	lastSave time.Time

	replaceable map[string]bool // by identity
}

// Run makes model.safetensors, going on from a checkpoint if there is one. A model that is there
// and fits the settings and the data is kept.
func Run(ctx context.Context, s session.Session, in Input) (*Outcome, error) {
	config := in.Sweep.Config
	if !config.HasSurrogate() {
		return nil, ErrNoSurrogate
	}
	access := results.Access{Realizations: config.NeedsRealizations(), Borrowed: in.Out.Data != ""}
	data, err := results.In(s, in.Sweep, in.Out.DataDir()).Open(ctx, access)
	if err == nil {
		defer data.Close()
	}
	if err := s.World.Agree(err); err != nil {
		return nil, err
	}
	t := &training{session: s, in: in, data: data}
	t.parent, err = in.parent()
	if err := s.World.Agree(err); err != nil {
		return nil, err
	}
	finished, err := parallel.FromLeader(s.World.Group, t.prepare)
	if err != nil {
		return nil, err
	}
	if finished {
		t.Trained, err = in.Out.ReadTrained(rundir.Model)
		return &t.Outcome, s.World.Agree(err)
	}
	if err := t.train(ctx); err != nil {
		return nil, err
	}
	return &t.Outcome, nil
}

// prepare reports whether the model asked for is already there.
func (t *training) prepare() (finished bool, err error) {
	out := t.in.Out
	model, err := t.usable(rundir.Model)
	if err == nil && model == nil {
		_, err = t.usable(rundir.Checkpoint)
		err = cmp.Or(err, out.CheckNames(rundir.Log))
	}
	if err != nil {
		return false, err
	}
	if err := out.Enter(configs.ModelSections); err != nil {
		return false, err
	}
	if model != nil || !out.Has(rundir.Model) { // while an earlier model is there, the config goes on describing it
		err = out.RecordConfig(configs.ModelSections)
	}
	return model != nil, err
}

func (t *training) train(ctx context.Context) error {
	world := t.session.World
	if err := world.Agree(t.load()); err != nil {
		return err
	}
	place, err := t.in.Devices.PlaceTraining(ctx, t.Model.Network, t.in.Sweep.Config.Training.Batch)
	if err != nil {
		return err
	}
	if !place.Idle {
		err = t.start(ctx, place)
	}
	if t.trainer != nil {
		defer t.trainer.Close()
	}
	if err := world.Agree(err); err != nil {
		return err
	}
	if !place.Idle {
		err = t.takeSteps(ctx)
	}
	if err := world.Agree(err); err != nil {
		return err
	}
	return world.OnLeader(t.finish)
}

// timedRanks books the time of the gradients' sums.
type timedRanks struct {
	parallel.Group
	timing *session.Timing
}

func (r timedRanks) SumFloat32(dst, values []float32) {
	defer session.Spend(&r.timing.Communication)()
	r.Group.SumFloat32(dst, values)
}

// start sets the trainer up. The training's clock runs from here.
func (t *training) start(ctx context.Context, place device.Place) (err error) {
	config := t.in.Sweep.Config
	t.lastSave = time.Now()
	t.CompileSeconds += t.in.Devices.CompileSeconds
	if !slices.Contains(t.Devices, place.Device.String()) {
		t.Devices = append(t.Devices, place.Device.String())
	}
	data := &watchedData{Archive: t.data, stop: ctx, cases: len(t.cases)}
	set := surrogate.TrainingSet{
		Data: data, Cases: t.cases, Validation: len(t.ValidationCases),
		Realizations: config.Surrogate.Realizations, Ensemble: config.Ensemble.Realizations,
	}
	options := Options(config, place.Device, t.session.World.Threads)
	ranks := timedRanks{Group: place.Ranks, timing: &t.Timing}
	t.trainer, err = surrogate.NewTrainer(t.Model, set, options, ranks, t.State)
	data.stop = nil // the few cases that are read after the last step must not cost the training
	return err
}

// takeSteps takes those that remain. Rank 0 writes the checkpoints; if it cannot, it asks all to stop.
func (t *training) takeSteps(ctx context.Context) error {
	start := time.Now()
	defer func() { t.Timing.Compute = time.Since(start).Seconds() - t.Timing.Communication - t.Timing.IO }()
	var saveErr error
	stopping := false
	for done, total := t.trainer.Progress(); done < total; done++ {
		loss, stop, err := t.trainer.Step(saveErr != nil || ctx.Err() != nil)
		if errors.Is(err, surrogate.ErrOtherRank) {
			return nil // that rank has the error
		}
		if err != nil {
			return err
		}
		t.noteLoss(loss, done, total)

		stopping = stopping || stop
		if !t.trainer.Resumable() || done+1 == total {
			continue
		}
		isDue := stopping || time.Since(t.lastSave) >= t.session.Checkpoint
		if isDue && t.session.World.Leads() && saveErr == nil {
			saveErr = t.save(rundir.Checkpoint)
		}
		if stopping {
			return cmp.Or(saveErr, failure.ErrStopped)
		}
	}
	return saveErr
}

// noteLoss adds that of a step to its epoch's mean.
func (t *training) noteLoss(loss float64, step, total int) {
	inEpoch := step % t.trainer.StepsPerEpoch()
	if inEpoch == 0 {
		t.Losses = append(t.Losses, 0)
	}
	mean := &t.Losses[len(t.Losses)-1]
	*mean += (loss - *mean) / float64(inEpoch+1)
	detail := fmt.Sprintf("epoch %d, loss %.3g", len(t.Losses), *mean)
	if t.ValidationCases != nil && inEpoch+1 == t.trainer.StepsPerEpoch() {
		t.ValidationLosses = append(t.ValidationLosses, t.trainer.ValidationLoss())
	}
	if t.ValidationLosses != nil {
		detail += fmt.Sprintf(", validation %.3g", t.trainer.ValidationLoss())
	}
	t.session.Progress.Update("train", float64(step+1)/float64(total), detail)
}

func (t *training) save(file rundir.File) (err error) {
	defer session.Spend(&t.Timing.IO)()
	seconds, world := time.Since(t.lastSave).Seconds(), t.session.World
	t.Seconds += seconds
	t.CoreSeconds += seconds * float64(world.Size()*world.Threads)
	t.State, err = t.trainer.State()
	if err != nil {
		return err
	}
	t.Steps, t.lastSave = t.State.Step, time.Now()
	if err := t.store(file); err != nil {
		return err
	}
	return t.writeLog()
}

// finish puts the model in the place of the checkpoint.
func (t *training) finish() error {
	if err := t.trainer.Finish(); err != nil {
		return err
	}
	t.widenToSample()
	if err := t.save(rundir.Model); err != nil {
		return err
	}
	if err := cmp.Or(t.in.Out.RemoveMeasurements(), t.in.Out.RecordConfig(configs.ModelSections)); err != nil {
		return err
	}
	if t.isRival(rundir.Checkpoint) {
		return nil
	}
	return files.RemoveIfPresent(t.in.Out.Path(rundir.Checkpoint))
}

// widenToSample lets a Halton sample of β stand for its whole range, although no case is at its ends.
func (t *training) widenToSample() {
	config := t.in.Sweep.Config
	beta, _ := config.Parameter("beta")
	if t.Model.Seen != nil && beta.Sampled() {
		t.Model.Seen.Beta.Low, t.Model.Seen.Beta.High = config.Span(beta)
	}
}
