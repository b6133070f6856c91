package reference

import "eddyline/solver/model"

// Layer is a measured mixing layer or jet, where it has become self-similar.
type Layer struct {
	Name, Credit string
	files        map[string]string // by quantity; each has the columns y and value
}

// The measured layers.
var (
	Delville = Layer{
		Name: "Delville", Credit: "Delville, Bellin, Garem and Bonnet, Advances in Turbulence 2 (1989)",
		files: map[string]string{"u_mean": "layer-delville-mean", "u_rms": "layer-delville-rms"},
	}
	BellMehta = Layer{
		Name: "Bell and Mehta", Credit: "Bell and Mehta, AIAA J. 28, 2034 (1990)",
		files: map[string]string{"u_rms": "layer-bell-mehta-rms"},
	}
	// Hussein is a round jet. Its profiles are over the mean on the axis, along r/(x − x₀). It also
	// has "decay", which is the nozzle's speed over that mean, along x/D.
	Hussein = Layer{
		Name: "Hussein", Credit: "Hussein, Capp and George, J. Fluid Mech. 258, 31 (1994)",
		files: map[string]string{
			"u_mean": "round-jet-hussein-mean", "u_rms": "round-jet-hussein-rms", "decay": "round-jet-hussein-decay",
		},
	}
)

// Profile gives u_mean or u_rms. Those of a mixing layer are over the difference between the streams,
// along y in momentum thicknesses, and the mean rises from 0 to 1.
func (l Layer) Profile(quantity string) model.Curve {
	columns := Data{file: l.files[quantity]}.Columns()
	return model.Curve{Y: columns["y"], Values: columns["value"]}
}
