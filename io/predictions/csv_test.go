package predictions

import (
	"slices"
	"strings"
	"testing"

	"eddyline/io/dataset"
)

var twoCases = []dataset.Column{{Name: "velocity", Values: []float64{4, 0.1}}}

const shuffled = "\uFEFF,y, time,note,velocity,u_mean\r\n0,1,2,a,0.10000000149,5\r\n1,-1,2,b,4,6\r\n" +
	"2,-1,2,c,0.10000000149,1\r\n3,1,2,d,4,8\r\n"

func open(text string) (*File, error) {
	table, err := parseCSV(strings.NewReader(text), "time", twoCases)
	if err != nil {
		return nil, err
	}
	f := &File{source: table, grid: dataset.Grid{Y: []float64{-1, 0, 1}, Times: []float64{0, 2}}}
	return f, f.match(twoCases)
}

func TestRowsInAnyOrderAndOnAnotherGrid(t *testing.T) {
	f, err := open(shuffled)
	if err != nil {
		t.Fatal(err)
	}
	values := make([]float64, 6)
	err = f.Read(values, "u_mean", 0)
	if err != nil || !slices.Equal(f.Cases, []int{1, 0}) || !slices.Equal(values[3:], []float64{1, 3, 5}) {
		t.Errorf("got the cases %v and the values %v: %v", f.Cases, values, err)
	}
}

func FuzzCSV(f *testing.F) {
	f.Add(shuffled)
	f.Add("case,time,y,u_mean\n1,0,-1,\n1,0,1,inf\n")
	f.Fuzz(func(t *testing.T, text string) {
		file, err := open(text)
		if err != nil {
			return
		}
		for i, index := range file.Cases {
			if err := file.Read(make([]float64, 6), "u_mean", i); err != nil || index < 0 || index > 1 {
				t.Errorf("case %d is taken for %d: %v", i, index, err)
			}
		}
	})
}
