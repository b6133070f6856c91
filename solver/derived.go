package solver

import "math"

// Quantity is a statistic beyond the mean and rms of each field.
type Quantity struct {
	Name   string
	Axes   []string // of "time", "y" and "size"
	Powers [2]int   // of length and of time in its unit
	Values []float64
}

// EddySizes is the axis "size": every number of nodes that an eddy may cover.
func (p *Plan) EddySizes() (sizes []float64) {
	for size := smallestEddy; size <= p.Points; size += 3 {
		sizes = append(sizes, float64(size))
	}
	return sizes
}

// Derived returns the quantities that the case's flow, scalars, spin-up and diagnostics call for.
// docs/files.md defines them. Their names and shapes depend on the case alone.
func (s *Sums) Derived() (all []Quantity) {
	p := s.plan
	for field, name := range p.Fields() {
		velocity := map[bool]int{true: 1}[field < p.Components]
		if !p.Walls() && p.SpinUp == 0 && velocity == 1 {
			continue
		}
		mean, variance := s.overTime(s.Mean, field), s.overTime(s.RMS, field)
		for i, rms := range variance {
			variance[i] = rms * rms
		}
		if velocity == 0 {
			all = append(all, Quantity{name + "_variance", []string{"time", "y"}, [2]int{}, variance})
		}
		if p.Walls() || p.SpinUp > 0 {
			timeMean, timeRMS := s.timeMoments(mean, variance)
			powers := [2]int{velocity, -velocity}
			all = append(all, Quantity{name + "_time_mean", []string{"y"}, powers, timeMean}, Quantity{name + "_time_rms", []string{"y"}, powers, timeRMS})
		}
	}
	if layer, ok := p.Flow.(MixingLayer); ok {
		mean, thickness := s.overTime(s.Mean, 0), make([]float64, p.Snapshots+1)
		for snapshot := range thickness {
			thickness[snapshot] = layer.MomentumThickness(mean[snapshot*p.Points:][:p.Points], p.Spacing())
		}
		all = append(all, Quantity{"momentum_thickness", []string{"time"}, [2]int{1, 0}, thickness})
	}
	if p.Diagnostics {
		all = append(all, s.diagnostics()...)
	}
	return all
}

// overTime gathers a profile at every snapshot, as [time, y].
func (s *Sums) overTime(profile func(dst []float64, snapshot, row int), row int) []float64 {
	points := s.plan.Points
	values := make([]float64, (s.plan.Snapshots+1)*points)
	for snapshot := range s.plan.Snapshots + 1 {
		profile(values[snapshot*points:][:points], snapshot, row)
	}
	return values
}

// timeMean averages [time, y] over the snapshots after the spin-up.
func (s *Sums) timeMean(values []float64) []float64 {
	p := s.plan
	first := min(int(p.SpinUp/p.Interval()+1e-9)+1, p.Snapshots)
	mean := make([]float64, p.Points)
	for i, value := range values[first*p.Points:] {
		mean[i%p.Points] += value / float64(p.Snapshots+1-first)
	}
	return mean
}

// timeMoments gives the mean and rms over realizations and time together.
func (s *Sums) timeMoments(mean, variance []float64) (timeMean, timeRMS []float64) {
	timeMean = s.timeMean(mean)
	squares := make([]float64, len(mean))
	for i := range squares {
		away := mean[i] - timeMean[i%len(timeMean)]
		squares[i] = variance[i] + away*away
	}
	timeRMS = s.timeMean(squares)
	for j, square := range timeRMS {
		timeRMS[j] = math.Sqrt(square)
	}
	return timeMean, timeRMS
}
