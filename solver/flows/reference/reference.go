// Package reference holds published simulations, to set flows beside. Each file in data/ opens
// with its authors' credit and terms.
package reference

import (
	"bytes"
	"embed"
	"encoding/csv"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/integrate"
)

//go:embed data/*.csv
var files embed.FS

// Data is the columns of one direct numerical simulation (DNS) of a channel or a pipe, in wall units.
type Data struct {
	ReTau  float64
	Credit string
	Bulk   float64 // the bulk velocity, if its authors give it
	file   string
}

const (
	moserKimMansour = "Moser, Kim and Mansour, Phys. Fluids 11, 943 (1999)"
	leeMoser        = "Lee and Moser, J. Fluid Mech. 774, 395 (2015)"
	elKhoury        = "El Khoury and others, Flow Turbul. Combust. 91, 475 (2013)"
	patel           = "Patel, Boersma and Pecnik, Phys. Rev. Fluids 2, 084604 (2017)"
)

// Channels have the columns y (from the wall, in half-heights), u (the mean), and the Reynolds
// stresses uu, vv, ww and uv.
var Channels = []Data{
	{178.12, moserKimMansour, 0, "channel-180"},
	{392.24, moserKimMansour, 0, "channel-395"},
	{543.50, leeMoser, 0, "channel-550"},
	{587.19, moserKimMansour, 0, "channel-590"},
	{1994.76, leeMoser, 0, "channel-2000"},
	{5185.90, leeMoser, 0, "channel-5200"},
}

// Pipes have the same columns, with y in radii.
var Pipes = []Data{
	{181.05, elKhoury, 14.637, "pipe-180"},
	{550.06, elKhoury, 17.271, "pipe-550"},
	{999.03, elKhoury, 18.868, "pipe-1000"},
}

// The heated channels have a uniform source, and both walls at zero.
var (
	// Patel has the columns y, u and theta, at Pr = 1.
	Patel = Data{395, patel, 0, "heated-channel-patel"}
	// In these two the properties vary. Their theta is the temperature, which is 1 at the walls.
	PatelGas    = Data{950, patel, 0, "heated-channel-patel-gas-like"}
	PatelLiquid = Data{150, patel, 0, "heated-channel-patel-liquid-like"}
	// KimMoin has the columns y_plus, T_pr0.1, T_pr0.71 and T_pr2. They are off below y⁺ = 5.
	KimMoin = Data{180, "Kim and Moin, Turbulent Shear Flows 6 (1989), by way of NIST", 0, "heated-channel-kim-moin"}
)

// Nearest returns the one whose Re_τ is nearest, by ratio.
func Nearest(all []Data, reTau float64) Data {
	distance := func(d Data) float64 { return math.Abs(math.Log(d.ReTau / reTau)) }
	return slices.MinFunc(all, func(a, b Data) int { return int(math.Copysign(1, distance(a)-distance(b))) })
}

// Bulk is the mean across the channel of a profile at the column y, which may stop short of the middle.
func Bulk(y, profile []float64) float64 {
	last := len(y) - 1
	return y[0]*profile[0]/2 + integrate.Trapezoidal(y, profile) + (1-y[last])*profile[last]
}

// Columns reads the data. The files are part of the program, so a fault in one is a panic.
func (d Data) Columns() map[string][]float64 {
	text, err := files.ReadFile("data/" + d.file + ".csv")
	must(err)
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comment = '#'
	rows, err := reader.ReadAll()
	must(err)

	columns := map[string][]float64{}
	for _, row := range rows[1:] {
		for i, name := range rows[0] {
			value, err := strconv.ParseFloat(row[i], 64)
			must(err)
			columns[name] = append(columns[name], value)
		}
	}
	return columns
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
