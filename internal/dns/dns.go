// Package dns holds the direct numerical simulation of channel flow by R. D. Moser, J. Kim and
// N. N. Mansour, Phys. Fluids 11, 943 (1999), in wall units.
package dns

import (
	_ "embed" // for the tables
	"strconv"
	"strings"
)

// ReTau is the simulation's friction Reynolds number.
const ReTau = 587.19

var (
	//go:embed means.dat
	means string
	//go:embed stresses.dat
	stresses string
)

// Channel returns the columns y (from the wall, in half-heights), u (the mean), and the Reynolds
// stresses uu, vv, ww and uv.
func Channel() map[string][]float64 {
	columns := map[string][]float64{}
	for table, names := range map[string]map[int]string{means: {0: "y", 2: "u"}, stresses: {2: "uu", 3: "vv", 4: "ww", 5: "uv"}} {
		for line := range strings.Lines(table) {
			cells := strings.Fields(line)
			if len(cells) == 0 || strings.HasPrefix(line, "#") {
				continue
			}
			for i, name := range names {
				value, _ := strconv.ParseFloat(cells[i], 64)
				columns[name] = append(columns[name], value)
			}
		}
	}
	return columns
}
