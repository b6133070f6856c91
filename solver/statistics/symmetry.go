package statistics

import (
	"math"

	"eddyline/solver/model"
)

// Symmetrize averages each field's moments with their mirror images, if it has a parity. That is
// worth about twice the realizations. The rms must be known.
func (m Moments) Symmetrize(setup *model.Setup) {
	for field := range m.Mean.Fields {
		parity := setup.Parity(field)
		if parity == model.Uneven {
			continue
		}
		sign, level := float64(parity), setup.Level(field)
		for time := range m.Mean.Times() {
			mean, rms := m.Mean.At(time, field), m.RMS.At(time, field)
			for j := range (len(mean) + 1) / 2 {
				k := len(mean) - 1 - j
				both := (mean[j] - level + sign*(mean[k]-level)) / 2
				mean[j], mean[k] = level+both, level+sign*both
				rms[j] = math.Sqrt((rms[j]*rms[j] + rms[k]*rms[k]) / 2)
				rms[k] = rms[j]
			}
		}
	}
}
