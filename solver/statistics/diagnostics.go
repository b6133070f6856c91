package statistics

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"eddyline/solver/model"
)

// diagnostics lists what the accounts of a line and the histograms of its eddies give.
func diagnostics(setup *model.Setup) []Quantity {
	var all []Quantity
	add := func(name string, unit Unit, of func(e *Ensemble, read accounts) []float64) {
		all = append(all, Quantity{
			Name: name, Axes: []Axis{Time, Y}, Unit: unit,
			Of:    func(e *Ensemble) []float64 { return of(e, e.accountMeans) },
			Error: func(e *Ensemble) []float64 { return of(e, e.accountErrors) },
		})
		timeMean := Quantity{Name: name + "_time_mean", Axes: []Axis{Y}, Unit: unit}
		timeMean.Of = func(e *Ensemble) []float64 { return of(e, e.copyOf) }
		all = append(all, OfAverages(timeMean))
	}
	add("dissipation", Unit{Length: 2, Time: -3}, (*Ensemble).energyLoss)
	for field := range setup.FieldCount() {
		f := setup.Field(field)
		flux := func(e *Ensemble, read accounts) []float64 { return e.eddyFlux(read, field) }
		add(f.Name+"_flux", UnitOf(f).Times(Speed), flux)
		if !f.IsVelocity {
			loss := func(e *Ensemble, read accounts) []float64 { return e.squareLoss(read, field) }
			add(f.Name+"_dissipation", Unit{Time: -1}, loss)
		}
	}
	if setup.IsAdaptive() {
		all = append(all, Quantity{Name: "cells", Of: (*Ensemble).meanCells})
	}
	return append(all,
		Quantity{Name: "eddies_by_size", Axes: []Axis{Size}, Of: (*Ensemble).eddiesBySize},
		Quantity{Name: "eddies_by_place", Axes: []Axis{Y}, PerNode: true, Of: (*Ensemble).eddiesByPlace})
}

// accounts gives an account along […, y]: its means, their errors or their time average. What follows
// from it only adds up accounts that vary together, so their errors add up too.
type accounts func(a average) []float64

func (e *Ensemble) accountMeans(a average) []float64 { return e.atEachSnapshot(a, powers.mean) }

func (e *Ensemble) accountErrors(a average) []float64 {
	rms := e.atEachSnapshot(a, powers.rms)
	floats.Scale(e.errorOfMean(), rms)
	return rms
}

func (e *Ensemble) atEachSnapshot(a average, read func(p powers, dst []float64)) []float64 {
	values := make([]float64, (e.Snapshots+1)*e.Points)
	for snapshot := range e.Snapshots + 1 {
		read(e.Sums.powers(snapshot, accountRow(e.Setup, a)), values[snapshot*e.Points:][:e.Points])
	}
	return values
}

// eddyFlux is the mean flux of a field by eddies. A node has the mean of its two faces.
func (e *Ensemble) eddyFlux(read accounts, field int) []float64 {
	factor := e.Spacing() / e.Interval()
	flux := read(average{ofCarried, field})
	for profile := range slices.Chunk(flux, e.Points) {
		below := 0.0
		for j, above := range profile {
			profile[j] = factor * (below + above) / 2
			below = above
		}
	}
	return flux
}

// squareLoss is the mean rate at which diffusion destroys a field's square.
func (e *Ensemble) squareLoss(read accounts, field int) []float64 {
	loss := read(average{ofDissipated, field})
	floats.Scale(1/e.Interval(), loss)
	return loss
}

// energyLoss is the same for the kinetic energy. Sums before format 3 have an account for each component.
func (e *Ensemble) energyLoss(read accounts) []float64 {
	loss := e.squareLoss(read, 0)
	for component := 1; component < e.Components; component++ {
		floats.Add(loss, e.squareLoss(read, component))
	}
	floats.Scale(0.5, loss)
	return loss
}

// histograms counts eddies by their size and by their middle node.
func (s *Sums) histograms() (sizes, places []int64) {
	all := s.Values[(s.setup.Snapshots+1)*rowCount(s.setup)*limbs*s.width:]
	sizes, places = all[:s.width], all[s.width:][:s.width]
	if s.setup.IsAdaptive() {
		sizes = s.layout.counted.of(s.Values)[countedSizes:]
	}
	return sizes, places
}

func (s *Sums) countEddies(log []model.Eddy) {
	sizes, places := s.histograms()
	for i := range log {
		if log[i].Time >= s.setup.SpinUp {
			sizes[(log[i].Size-model.SmallestEddy)/3]++
			places[log[i].Start+log[i].Size/2]++
		}
	}
}

func (e *Ensemble) eddiesBySize() []float64 {
	sizes, _ := e.Sums.histograms()
	return e.perRealization(sizes[:len(e.EddySizes())])
}

func (e *Ensemble) eddiesByPlace() []float64 {
	_, places := e.Sums.histograms()
	return e.perRealization(places[:e.Points])
}

func (e *Ensemble) perRealization(counts []int64) []float64 {
	values := make([]float64, len(counts))
	for i, count := range counts {
		values[i] = float64(count) / float64(e.Sums.Count(Realizations))
	}
	return values
}
