// Package page writes the interactive report: one HTML file that needs no network. Its scripts draw
// what they are given, and know no flow and no kind of surrogate.
package page

import (
	"embed"
	"encoding/json"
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

// Section is a part of the page under one heading. It is not shown if it is empty.
type Section struct {
	ID       string          `json:"id"`
	Title    string          `json:"title"`
	Notes    []string        `json:"notes,omitempty"` // paragraphs of plain text
	Tables   []Table         `json:"tables,omitempty"`
	Figures  []figure.Figure `json:"figures,omitempty"`
	Profiles []Profile       `json:"profiles,omitempty"` // only in a case's sections
}

// Table is rows of plain text, of which the first is the heading.
type Table struct {
	ID      string     `json:"id"` // part of the name of its download
	Title   string     `json:"title"`
	Caption string     `json:"caption,omitempty"`
	Rows    [][]string `json:"rows"`
}

// Profile is a figure of one quantity along y, at the time that the reader chooses. Its one line
// takes its points from the maps.
type Profile struct {
	figure.Figure
	Values Map  `json:"values"`
	Errors *Map `json:"errors,omitempty"`
}

// Run is one directory's part of a report.
type Run struct {
	Name     string     `json:"name"` // no other run has it
	Notes    []string   `json:"notes"`
	Sections []Section  `json:"sections"` // those that do not depend on the chosen case
	Settings string     `json:"settings"`
	Versions [][]string `json:"versions"`

	// The rest is empty if the directory has no dataset.
	Fields       []string          `json:"fields"`
	Components   int               `json:"components"` // the fields after so many are scalars
	Units        map[string]string `json:"units"`      // of each field; empty for none
	Y            figure.Values     `json:"y"`
	Times        figure.Values     `json:"times"`
	TimeUnits    string            `json:"timeUnits"`
	Labels       Labels            `json:"labels"`
	Realizations int               `json:"realizations"`
	Prediction   string            `json:"prediction"` // the caption of a surrogate's map
	Listing      *Listing          `json:"listing"`
	Cases        []template.JS     `json:"-"` // those that are drawn; the page opens on the first
}

// Note adds a sentence or two to those at the top of the page.
func (r *Run) Note(text string) { r.Notes = append(r.Notes, text) }

// Labels is those of the axes that all cases share.
type Labels struct {
	Y    string `json:"y"`
	Time string `json:"time"`
	// Symbol is that of the time: t, or x in a flow that is marched in x.
	Symbol string `json:"symbol"`
}

// Case is a case that is drawn.
type Case struct {
	Index int `json:"index"`
	// Maps holds "realization", "mean", "rms", "prediction" and "predictedRMS", by field.
	Maps      map[string][]Map         `json:"maps"`
	Errors    map[string]figure.Figure `json:"errors,omitempty"` // a surrogate's, by field
	Sections  []Section                `json:"sections"`
	Reach     float64                  `json:"reach"` // the largest |y| that is worth showing
	EddyCount int                      `json:"eddyCount"`
	LogIsCut  bool                     `json:"logIsCut,omitempty"` // the realization had further eddies
	Eddies    [][3]float32             `json:"eddies,omitempty"`   // evenly chosen: time, and y at both ends
}

// Encode gives the case as the page holds it. That JSON has no "<", so it is safe in a script.
func (c Case) Encode() (template.JS, error) {
	text, err := json.Marshal(c)
	return template.JS(text), err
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
		"style": func(name string) (template.CSS, error) {
			text, err := assets.ReadFile(name)
			return template.CSS(text), err
		},
	}).ParseFS(assets, "assets/page.html")
	if err != nil {
		return err
	}
	return atomicfile.Write(path, func(w io.Writer) error { return page.Execute(w, r) })
}
