package model

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Setup is a case with all that follows from it. It never changes, so threads may share it.
type Setup struct {
	Case
	Steps    int     // time steps a snapshot interval
	TimeStep float64 // δt, s

	traits   Traits
	fields   []Field
	initial  [][]float64 // [field][node]
	friction float64     // the estimated friction velocity, m/s
	scales   []float64   // of each field
	interval float64
	volumes  []float64 // that the nodes stand for
}

// background is added to the initial state, as a fraction of each field's scale. It is far below
// anything stored or compared, and keeps a jet's tails from decaying into slow denormal numbers.
const background = 0x1p-300

// NewSetup checks a case, and works out its time step, its initial state and its scales.
func NewSetup(c Case) (*Setup, error) {
	if err := c.Check(); err != nil {
		return nil, err
	}
	s, err := sampleSetup(c)
	if err != nil {
		return nil, err
	}
	if c.IsAdaptive() {
		outline, _ := c.Outline() // which has been checked
		s.Steps = int(outline.adaptiveSteps())
		s.volumes = s.traits.Geometry.Volumes(c.Grid().Faces())
	} else {
		s.Steps = int(c.stepsPerSnapshot())
	}
	s.TimeStep = c.keyedInterval() / float64(s.Steps)
	return s, nil
}

// sampleSetup works out all but the time step.
func sampleSetup(c Case) (*Setup, error) {
	s := &Setup{Case: c, traits: c.Traits(), fields: c.Physics(), interval: c.Interval()}

	largest := make([]float64, len(s.fields))
	for i, f := range s.fields {
		values := f.sample(c.Grid())
		for _, value := range values {
			size := math.Abs(value)
			if !(size <= math.MaxFloat32) {
				return nil, fmt.Errorf("the initial %s is not finite", f.Name)
			}
			if size > largest[i] {
				largest[i] = size
			}
		}
		s.initial = append(s.initial, values)
	}

	s.friction = s.estimateFriction()
	for i, values := range s.initial {
		scale := s.estimateScale(i, largest)
		for j := range values {
			values[j] += background * scale
		}
		s.scales = append(s.scales, scale)
	}
	return s, nil
}

// Field describes the field with that index.
func (s *Setup) Field(field int) Field { return s.fields[field] }

// Geometry is the flow's.
func (s *Setup) Geometry() Geometry { return s.traits.Geometry }

// IsSpatial reports whether the flow is marched in x.
func (s *Setup) IsSpatial() bool { return s.traits.IsSpatial }

// LineMean is the mean of a profile over the volume of the line, by the trapezoidal rule.
func (s *Setup) LineMean(profile []float64) float64 {
	if s.volumes != nil {
		return stat.Mean(profile, s.volumes)
	}
	last := len(profile) - 1
	sum := (profile[0] + profile[last]) / 2
	for _, value := range profile[1:last] {
		sum += value
	}
	return sum / float64(last)
}

// Depth is the volume of the line over the area of one end: the length, or a pipe's radius.
func (s *Setup) Depth() float64 {
	half := s.Length / 2
	return 2 * s.Geometry().Volume(half) / s.Geometry().Area(half)
}

// FieldCount is the number of fields.
func (s *Setup) FieldCount() int { return len(s.fields) }

// Diffusivity is a field's, in m²/s.
func (s *Setup) Diffusivity(field int) float64 { return s.Viscosity / s.fields[field].Schmidt }

// StepSize is a field's diffusivity times δt/Δy², which is at most 1/2.
func (s *Setup) StepSize(field int) float64 {
	dy := s.Spacing()
	return s.Viscosity * s.TimeStep / (dy * dy) / s.fields[field].Schmidt
}

// Interval is the case's. It stays the same in a copy of the setup that is given fewer snapshots.
func (s *Setup) Interval() float64 { return s.interval }

// TotalSteps is the number of steps to the end time.
func (s *Setup) TotalSteps() int { return s.Steps * s.Snapshots }

// Initial returns the fields at t = 0, which the caller must not change.
func (s *Setup) Initial() [][]float64 { return s.initial }

// HasWall reports whether a velocity holds a value or passes a flux at one side of the line.
func (s *Setup) HasWall(side int) bool {
	return slices.ContainsFunc(s.fields[:s.Components], func(f Field) bool { return f.Ends[side].Kind != Closed })
}

// Walls reports whether the line has a wall at either side.
func (s *Setup) Walls() bool { return s.HasWall(Lower) || s.HasWall(Upper) }

// StirredNodes is the range [from, to) that eddies may cover: all but the walls.
func (s *Setup) StirredNodes() (from, to int) {
	from, to = 0, s.Points
	if s.HasWall(Lower) {
		from++
	}
	if s.HasWall(Upper) {
		to--
	}
	return from, to
}

// HasMean is false for a velocity component whose true mean is zero: v or w, if it starts from
// rest and nothing drives it.
func (s *Setup) HasMean(field int) bool {
	f := s.fields[field]
	if field == 0 || !f.IsVelocity || len(f.Sources) > 0 || f.largestFlux() > 0 {
		return true
	}
	rest := background * s.scales[field]
	return slices.ContainsFunc(s.initial[field], func(u float64) bool { return u != rest })
}

// IsMirrored reports whether a field's statistics are the same at y and at −y. The flow must
// declare that, and neither the velocities nor the field may break it.
func (s *Setup) IsMirrored(field int) bool {
	if s.traits.Symmetry != Mirrored {
		return false
	}
	for component := range s.Components {
		if !s.startsMirrored(component) {
			return false
		}
	}
	return s.startsMirrored(field)
}

func (s *Setup) startsMirrored(field int) bool {
	values := s.initial[field]
	for j := range len(values) / 2 {
		if values[j] != values[len(values)-1-j] {
			return false
		}
	}
	ends := s.fields[field].Ends
	return ends[Lower] == ends[Upper]
}
