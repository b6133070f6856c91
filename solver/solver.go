// Package solver computes One-Dimensional Turbulence: velocity profiles on a line that diffuse
// and are stirred by random eddies. docs/model.md states the equations.
//
// A [Case] holds the physical settings and a [Plan] what follows from them. A [Runner] makes
// realizations, and [Sums] gathers their statistics. The package uses no files and no MPI.
//
// It holds the time loop, and joins its parts: the physics in [model], the flows in [flows], the
// engines in [uniform] and [eddyline/solver/adaptive], and the sums in [statistics]. This file names
// what most programs need of them.
package solver

import (
	"eddyline/solver/flows"
	"eddyline/solver/model"
	"eddyline/solver/statistics"
	"eddyline/solver/uniform"
)

// SamplerVersion changes whenever the same stream would give other realizations.
const SamplerVersion = uniform.SamplerVersion

// Valid is the status of a case that has passed its tests.
const Valid = model.Valid

type (
	// Case is a [model.Case]: every physical setting.
	Case = model.Case
	// Flow is a [model.Flow]: an initial state.
	Flow = model.Flow
	// Scalar is a [model.Scalar]: a field that the flow carries.
	Scalar = model.Scalar
	// Line is a [model.Line]: the state of a realization.
	Line = model.Line
	// Eddy is a [model.Eddy]: an entry of an eddy log.
	Eddy = model.Eddy
	// Stream is a [model.Stream]: a sequence of realizations.
	Stream = model.Stream
	// Fault is a [model.Fault]: the reason why a case is invalid.
	Fault = model.Fault
	// Sums is a [statistics.Sums]: the statistics of an ensemble.
	Sums = statistics.Sums
	// Jet is a [flows.Jet].
	Jet = flows.Jet
)

// NewCase returns the settings of the article's jet, for any flow.
func NewCase(flow Flow) Case { return model.NewCase(flow) }
