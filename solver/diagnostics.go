package solver

import "gonum.org/v1/gonum/floats"

// With Case.Diagnostics a line keeps two accounts of each field over each snapshot interval, and
// the sums have a row for each. They are kept at every eddy and step, because snapshots alone miss
// the fresh kinks that dissipate most.
const (
	carried    = iota // the amount that eddies moved from node j to node j+1
	dissipated        // the loss of the field's square at node j by diffusion
	accounts
)

func (p *Plan) accountRow(account, field int) int { return (1+account)*len(p.initial) + field }

func (p *Plan) sumRows() int {
	if p.Diagnostics {
		return (1 + accounts) * len(p.initial)
	}
	return len(p.initial)
}

// carry notes what an eddy has moved towards higher y, given a field's values before and after.
func carry(account, before, after []float64) {
	moved := 0.0
	for j := range before[:len(before)-1] {
		moved += before[j] - after[j]
		account[j] += moved
	}
}

// histograms counts eddies by their size and by their middle node.
func (s *Sums) histograms() (sizes, places []int64) {
	all := s.Values[(s.plan.Snapshots+1)*s.plan.sumRows()*3*s.row:]
	return all[:s.row], all[s.row:][:s.row]
}

func (s *Sums) countEddies(log []Eddy) {
	sizes, places := s.histograms()
	for i := range log {
		if log[i].Time >= s.plan.SpinUp {
			sizes[(log[i].Size-smallestEddy)/3]++
			places[log[i].Start+log[i].Size/2]++
		}
	}
}

// flux is the mean flux of a field by eddies, as [time, y]. A node has the mean of its two faces.
func (s *Sums) flux(field int) []float64 {
	factor := s.plan.Spacing() / s.plan.Interval()
	return s.overTime(func(dst []float64, snapshot, row int) {
		s.Mean(dst, snapshot, row)
		below := 0.0
		for j, above := range dst {
			dst[j], below = factor*(below+above)/2, above
		}
	}, s.plan.accountRow(carried, field))
}

// squareLoss is the mean rate at which diffusion destroys the squares of some fields, as [time, y].
func (s *Sums) squareLoss(from, to int) []float64 {
	total := make([]float64, (s.plan.Snapshots+1)*s.plan.Points)
	for field := from; field < to; field++ {
		floats.AddScaled(total, 1/s.plan.Interval(), s.overTime(s.Mean, s.plan.accountRow(dissipated, field)))
	}
	return total
}

func (s *Sums) diagnostics() (all []Quantity) {
	p := s.plan
	add := func(name string, powers [2]int, values []float64) {
		all = append(all, Quantity{name, []string{"time", "y"}, powers, values}, Quantity{name + "_time_mean", []string{"y"}, powers, s.timeMean(values)})
	}
	energyLoss := s.squareLoss(0, p.Components)
	floats.Scale(0.5, energyLoss)
	add("dissipation", [2]int{2, -3}, energyLoss)
	for field, name := range p.Fields() {
		if field < p.Components {
			add(name+"_flux", [2]int{2, -2}, s.flux(field))
		} else {
			add(name+"_flux", [2]int{1, -1}, s.flux(field))
			add(name+"_dissipation", [2]int{0, -1}, s.squareLoss(field, field+1))
		}
	}

	perRealization := func(counts []int64) (values []float64) {
		for _, count := range counts {
			values = append(values, float64(count)/float64(s.Count(Realizations)))
		}
		return values
	}
	sizes, places := s.histograms()
	return append(all,
		Quantity{"eddies_by_size", []string{"size"}, [2]int{}, perRealization(sizes[:len(p.EddySizes())])},
		Quantity{"eddies_by_place", []string{"y"}, [2]int{}, perRealization(places[:p.Points])})
}
