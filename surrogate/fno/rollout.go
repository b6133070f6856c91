package fno

// Rollout is a run of steps, each of which adds Gain × the network's outputs to a state. A step's
// inputs are the state, and then at least one channel that is the same at every point.
type Rollout struct {
	Initial   []float32 // the first state, [output, point]
	Constants []float32 // [step, channel]
	Gain      float32
	Outputs   []float32 // receives [step, output, point]
}

// Roller is a [Predictor] on a device, which keeps a rollout's state there from its first step to
// its last.
type Roller interface {
	Roll(r Rollout) error
}
