// Package page writes the interactive report: one HTML file that needs no network. Its scripts draw
// what they are given, and know no flow and no kind of surrogate.
package page

import (
	"embed"
	"html/template"
	"io"

	"eddyline/internal/figure"
	"eddyline/io/atomicfile"
)

// Report is what the page shows. Its scripts read it as JSON.
type Report struct {
	Title      string  `json:"title"`
	Runs       []Run   `json:"runs"`
	Comparison []Table `json:"comparison"` // of several runs
}

// Table is rows of text, of which the first is the heading.
type Table = [][]string

// Run is one directory's part of a report.
type Run struct {
	Name     string   `json:"name"`
	Notes    []string `json:"notes"`
	Settings string   `json:"settings"`
	Versions Table    `json:"versions"`
	Scaling  Table    `json:"scaling"`

	Fields       []string          `json:"fields"`
	Components   int               `json:"components"` // the fields after so many are scalars
	Units        map[string]string `json:"units"`      // of each field; empty for none
	Y            []float64         `json:"y"`
	Times        []float64         `json:"times"`
	TimeUnits    string            `json:"timeUnits"`
	Labels       Labels            `json:"labels"`
	Realizations int               `json:"realizations"`
	Parameters   []Parameter       `json:"parameters"` // those that are swept
	Cases        []Case            `json:"-"`          // the page holds them apart

	Kind          string    `json:"kind"`          // of the surrogate, if any
	FollowsEddies bool      `json:"followsEddies"` // it predicts a realization from its eddies, and not the mean
	Losses        []float64 `json:"losses"`
	Tables        []Table   `json:"tables"`
}

// Note adds a sentence or two to those at the top of the page.
func (r *Run) Note(text string) { r.Notes = append(r.Notes, text) }

// Labels is those of the axes that all cases share.
type Labels struct {
	Y    string `json:"y"`
	Time string `json:"time"`
}

// Parameter is a swept parameter.
type Parameter struct {
	Name  string `json:"name"`
	Units string `json:"units"`
}

// Case is one case of a run. Those that were thinned out have no Maps.
type Case struct {
	Index   int      `json:"index"`
	Values  []string `json:"values"` // of the parameters; text, as one may be inf
	HeldOut bool     `json:"heldOut"`
	Error   *float64 `json:"error"` // the model's, of u at the end

	// Maps holds "realization", "mean", "rms", "prediction" and "predictedRMS", by field.
	Maps      map[string][]Map                `json:"maps,omitempty"`
	Errors    map[string]map[string][]float64 `json:"errors,omitempty"`  // by what is compared, field and time
	Figures   map[string][]figure.Figure      `json:"figures,omitempty"` // by the section of the page
	Reach     float64                         `json:"reach,omitempty"`   // the largest |y| that is worth showing
	EddyCount int                             `json:"eddyCount"`
	Eddies    [][3]float32                    `json:"eddies,omitempty"` // evenly chosen: time, and y at both ends
}

// Bytes is about what the case adds to the file.
func (c Case) Bytes() int {
	size := 35*len(c.Eddies) + 100
	for _, maps := range c.Maps {
		for _, m := range maps {
			size += len(m.Packed) * 4 / 3
		}
	}
	for _, figures := range c.Figures {
		for _, f := range figures {
			size += 400
			for _, line := range f.Lines {
				size += 100 + 22*len(line.X)
			}
		}
	}
	for _, fields := range c.Errors {
		for _, errors := range fields {
			size += 21 * len(errors)
		}
	}
	return size
}

//go:embed assets third_party/plotly-cartesian.min.js
var assets embed.FS

// Write stores the report.
func (r Report) Write(path string) error {
	page, err := template.New("page.html").Funcs(template.FuncMap{
		"script": func(name string) (template.JS, error) {
			text, err := assets.ReadFile(name)
			return template.JS(text), err
		},
	}).ParseFS(assets, "assets/page.html")
	if err != nil {
		return err
	}
	return atomicfile.Write(path, func(w io.Writer) error { return page.Execute(w, r) })
}
