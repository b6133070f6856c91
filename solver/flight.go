package solver

import (
	"context"
	"slices"
)

// Flight is a realization that can be paused, stored and taken up again, with the same bits. It
// records its snapshots, and shows them only when it is done, so no observer sees half of one.
type Flight struct {
	runner  *Runner
	state   FlightState // whose Step counts the case's own
	earlier *Flight     // of Case.After, until it is done
}

// FlightState is all that a paused realization needs to go on.
type FlightState struct {
	Step      int    // the next to take, counted from the start of any earlier cases
	Generator []byte // of the random numbers
	Log       []Eddy // so far
	// Lines is [snapshot so far and then the present, row, node], and then any cells of the engine.
	Lines   []float64
	Sampled []int64 // of the line
}

// NewFlight begins the realization of stream with that index. It takes the runner over until it
// has landed, and reuses the memory of old, which may be nil.
func (r *Runner) NewFlight(stream Stream, index int, old *Flight) *Flight {
	f := &Flight{runner: r}
	if old != nil {
		f.state.Lines = old.state.Lines[:0]
	}
	f.state.Lines = slices.Grow(f.state.Lines, (r.plan.Snapshots+2)*f.lineValues())
	r.reset(stream, index)
	if r.earlier == nil {
		r.engine.Begin(nil)
		r.begin(f.record)
	} else {
		f.earlier = r.earlier.NewFlight(r.plan.After.Stream, index, nil)
	}
	return f
}

// lineValues is the length of one line of [FlightState.Lines].
func (f *Flight) lineValues() int { return len(f.runner.line.Rows()) * f.runner.plan.Points }

func (f *Flight) record(_ int, line *Line) {
	for _, row := range line.Rows() {
		f.state.Lines = append(f.state.Lines, row...)
	}
}

// load sets the runner's line to one of those recorded.
func (f *Flight) load(lines []float64, index int) {
	values := lines[index*f.lineValues():]
	for _, row := range f.runner.line.Rows() {
		copy(row, values)
		values = values[len(row):]
	}
}

// Fly goes on until the realization is done or ctx is cancelled. It takes a few steps even then.
func (f *Flight) Fly(ctx context.Context) {
	r := f.runner
	if f.earlier != nil {
		f.earlier.Fly(ctx)
		if !f.earlier.Done() {
			return
		}
		f.earlier = nil
		r.engine.Begin(r.earlier.engine.Last())
		r.begin(f.record)
	}

	for !f.Done() {
		end := min(f.state.Step+r.engine.Stride(), r.plan.TotalSteps())
		r.steps(f.record, f.state.Step, end)
		f.state.Step = end
		if ctx.Err() != nil {
			return
		}
	}
}

// StepsLeft is the number of steps to the end time.
func (f *Flight) StepsLeft() int {
	left := f.runner.plan.TotalSteps() - f.state.Step
	if f.earlier != nil {
		left += f.earlier.StepsLeft()
	}
	return left
}

// Done reports whether the end time has been reached.
func (f *Flight) Done() bool { return f.StepsLeft() == 0 }

// Fraction is the share of the steps that have been taken.
func (f *Flight) Fraction() float64 {
	return 1 - float64(f.StepsLeft())/float64(f.runner.plan.AllSteps())
}

// Log is the eddies so far.
func (f *Flight) Log() []Eddy { return f.runner.draws.Log }

// Land shows every snapshot of a flight that is done, and returns its eddies.
func (f *Flight) Land(observe Observer) []Eddy {
	for snapshot := range f.runner.plan.Snapshots + 1 {
		f.load(f.state.Lines, snapshot)
		observe(snapshot, f.runner.line)
	}
	return f.Log()
}

// State returns the flight's state, which is valid until it flies on.
func (f *Flight) State() FlightState {
	if f.earlier != nil {
		return f.earlier.State()
	}
	snapshots := len(f.state.Lines)
	f.record(0, f.runner.line)
	f.state.Lines = f.runner.engine.AppendState(f.state.Lines)
	state := f.state
	f.state.Lines = f.state.Lines[:snapshots]
	state.Step += f.runner.plan.earlierSteps()
	state.Log, state.Sampled = f.Log(), f.runner.line.Sampled
	state.Generator, _ = f.runner.draws.Generator.MarshalBinary() // which cannot fail
	return state
}

// Restore moves a new flight on to a state of the same realization.
func (f *Flight) Restore(state FlightState) error {
	r := f.runner
	if f.earlier != nil && state.Step < r.plan.earlierSteps() {
		return f.earlier.Restore(state)
	}
	state.Step -= r.plan.earlierSteps()
	snapshots := 1 + state.Step/r.plan.Steps
	if state.Step < 0 || state.Step > r.plan.TotalSteps() || len(state.Lines) < (snapshots+1)*f.lineValues() {
		return errOtherCase
	}
	if err := r.engine.Restore(state.Step, state.Lines[(snapshots+1)*f.lineValues():]); err != nil {
		return err
	}
	if err := r.draws.Generator.UnmarshalBinary(state.Generator); err != nil {
		return err
	}
	r.draws.Log = append(r.draws.Log[:0], state.Log...)
	copy(r.line.Sampled, state.Sampled)
	if state.Sampled == nil && r.averager != nil { // before format 3, the snapshots were the samples
		for snapshot := r.plan.FirstAveraged(); snapshot < snapshots; snapshot++ {
			f.load(state.Lines, snapshot)
			r.averager.Sample(r.line)
		}
	}
	f.earlier, f.state.Step = nil, state.Step
	f.state.Lines = append(f.state.Lines[:0], state.Lines[:snapshots*f.lineValues()]...)
	f.load(state.Lines, snapshots)
	return nil
}
