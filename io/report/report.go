// Package report writes the interactive report: one HTML file that needs no network.
package report

import (
	"bytes"
	"compress/gzip"
	"embed"
	"html/template"
	"io"
	"math"
	"sync"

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

	Flow         string               `json:"flow"`            // its kind
	Units        map[string]string    `json:"units"`           // of y, time, each field and each curve
	DNS          map[string][]float64 `json:"dns,omitempty"`   // for a channel
	Sizes        []float64            `json:"sizes,omitempty"` // of eddies, in nodes
	Components   int                  `json:"components"`      // the fields after so many are scalars
	Fields       []string             `json:"fields"`
	Y            []float64            `json:"y"`
	Times        []float64            `json:"times"`
	Realizations int                  `json:"realizations"`
	Parameters   []Parameter          `json:"parameters"` // those that are swept
	Cases        []Case               `json:"-"`          // the page holds them apart

	Kind   string    `json:"kind"` // of the surrogate, if any
	Losses []float64 `json:"losses"`
	Tables []Table   `json:"tables"`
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
	Errors    map[string]map[string][]float64 `json:"errors,omitempty"` // by what is compared, field and time
	Curves    map[string][]float64            `json:"curves,omitempty"` // the statistics along y, time or size alone
	Viscosity float64                         `json:"viscosity"`
	Velocity  float64                         `json:"velocity"` // the flow's scale
	EddyCount int                             `json:"eddyCount"`
	Eddies    [][3]float32                    `json:"eddies,omitempty"` // evenly chosen: time, and y at both ends
}

// Map is a field over time and y, rounded to 16 bits.
type Map struct {
	Unit float64 `json:"unit"` // the value of one count
	// Packed is the gzip of the differences between successive counts: all low bytes, and then all high.
	Packed []byte `json:"packed"`
}

// packers are reused, as making one takes longer than packing a small map.
var packers = sync.Pool{New: func() any {
	writer, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // only a wrong level can fail
	return writer
}}

// NewMap packs values, which must be finite.
func NewMap(values []float64) Map {
	largest := math.SmallestNonzeroFloat32
	for _, value := range values {
		largest = max(largest, math.Abs(value))
	}
	m, planes, previous := Map{Unit: largest / math.MaxInt16}, make([]byte, 2*len(values)), int16(0)
	for i, value := range values {
		count := int16(math.RoundToEven(value / m.Unit))
		planes[i], planes[len(values)+i] = byte(count-previous), byte((count-previous)>>8)
		previous = count
	}
	var packed bytes.Buffer
	writer := packers.Get().(*gzip.Writer)
	defer packers.Put(writer)
	writer.Reset(&packed)
	_, _ = writer.Write(planes) // a buffer cannot fail
	_ = writer.Close()
	m.Packed = packed.Bytes()
	return m
}

// Bytes is about what the case adds to the file.
func (c Case) Bytes() int {
	size := 35*len(c.Eddies) + 100
	for _, maps := range c.Maps {
		for _, m := range maps {
			size += len(m.Packed) * 4 / 3
		}
	}
	for _, curve := range c.Curves {
		size += 21 * len(curve)
	}
	for _, fields := range c.Errors {
		for _, errors := range fields {
			size += 21 * len(errors)
		}
	}
	return size
}

//go:embed page third_party/plotly-cartesian.min.js
var assets embed.FS

// Write stores the report.
func (r Report) Write(path string) error {
	page, err := template.New("page.html").Funcs(template.FuncMap{
		"script": func(name string) (template.JS, error) {
			text, err := assets.ReadFile(name)
			return template.JS(text), err
		},
	}).ParseFS(assets, "page/page.html")
	if err != nil {
		return err
	}
	return atomicfile.Write(path, func(w io.Writer) error { return page.Execute(w, r) })
}
