package table

import (
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"testing"
)

// request is how a test reads a length and a velocity. By default they are headed x and c.
type request struct {
	columns [2]Column
	scales  [2]float64
	zone    int
}

var byNumber = request{columns: [2]Column{{Number: 1}, {Number: 2}}}

func byHeading(length, velocity string) request {
	return request{columns: [2]Column{{Heading: length}, {Heading: velocity}}}
}

func (r request) scaled(length, velocity float64) request {
	r.scales = [2]float64{length, velocity}
	return r
}

func (r request) read(text string) (values [2][]float64, err error) {
	if r.columns[0] == (Column{}) {
		r.columns = byHeading("x", "c").columns
	}
	options := Options{Zone: r.zone}
	for _, column := range r.columns {
		if column.Heading != "" {
			options.Sought = append(options.Sought, column.Heading)
		}
	}
	t, err := Parse(text, options)
	if err != nil {
		return values, err
	}
	for i, dimension := range []Dimension{Length, Velocity} {
		column, err := t.Find(r.columns[i])
		if err != nil {
			return values, err
		}
		factor, err := t.Factor(column, dimension, r.scales[i])
		if err != nil {
			return values, err
		}
		values[i], err = t.Numbers(column, factor)
		if err != nil {
			return values, err
		}
	}
	return values, nil
}

// The same three rows, in several forms.
const (
	aligned     = "-0.0041 0\n0 1.25\n0.02 -2\n"
	commas      = "-0.0041,0\n0,1.25\n0.02,-2\n"
	millimetres = "-4.1 0\n0 1.25\n20 -2\n"
	threeWide   = "-0.0041 0 7\n0 1.25 8\n0.02 -2 9\n"
	otherZone   = "1 1\n2 2\n"
)

func with(separator, rows string) string { return strings.ReplaceAll(rows, " ", separator) }

type example struct {
	text string
	request
}

var readable = map[string]example{
	"plain":                  {text: "x,c\n" + commas},
	"tab after the mark":     {text: "#\tx\tc\trms\n" + with("\t", threeWide)},
	"comma after the mark":   {text: "#,x,c,rms\n" + with(",", threeWide)},
	"mark heads the count":   {text: "#\tx\tc\n1\t-0.0041\t0\n2\t0\t1.25\n3\t0.02\t-2\n"},
	"mark and empty remarks": {text: "#,x,c,note\n0,-0.0041,0,\n1,0,1.25,\n2,0.02,-2,\n"},
	"remark like a unit":     {text: "x,c,note\n-0.0041,0,m\n0,1.25,\n0.02,-2,3\n"},
	"mark touches a capital": {text: "#X,C\n" + commas},
	"another separator":      {text: "# x, c\n" + aligned},
	"further columns":        {text: "x c dc/dx\n" + threeWide},
	"faulty other column":    {text: "x c rms\n-0.0041 0 ***\n0 1.25 NaN\n0.02 -2 3\n"},
	"percent and rules":      {text: "%%%%\n% x c %\n%----\n" + aligned},
	"title with the names":   {text: "# sketch of c over x\n# x c\n" + aligned},
	"title of numbers":       {text: "10,20\nD (mm),8\nD = 8 mm\nx,c\n" + commas},
	"comment below":          {text: "# x c\n# measured today\n" + aligned},
	"unused heading":         {text: "x c note\n" + aligned},
	"labels first":           {text: "probe,x,c\nA 1,-0.0041,0\n\"B,\nleft\",0,1.25\nC,0.02,-2\n"},
	"label like a record":    {text: "probe,x,c\nA,-0.0041,0\nn=2,0,1.25\nC,0.02,-2\n"},
	"comments in rows":       {text: "x c\n-0.0041 0 # edge 1\n! moved\n0 1.25\n0.02 -2\n"},
	"decimal commas":         {text: "x c\n-0,0041 0\n0 1,25\n0,02 -2\n"},
	"Fortran":                {text: "x c\n-4.1D-3 0.0D0\n0. 1.25d+00\n.2D-1 -2.\n"},
	"Markdown":               {text: "| x | c |\n|---|---|\n| -0.0041 | 0 |\n| 0 | 1.25 |\n| 0.02 | -2 |\n"},

	"spaced units":         {text: "# x [mm] c [m s^-1]\n" + millimetres},
	"units after a slash":  {text: "x/mm c/(m/s)\n" + millimetres},
	"units in names":       {text: "x_mm,c_m_s\n" + with(",", millimetres)},
	"units in words":       {text: "x in mm;c in m/s\n" + with(";", millimetres)},
	"row of units":         {text: "x,c\nmm,m/s\n" + with(",", millimetres)},
	"short row of units":   {text: "x,c,n\nmm,,\n-4.1,0,1\n0,1.25,2\n20,-2,3\n"},
	"row of units with 1":  {text: "x,c,n\nmm,m/s,1\n-4.1,0,1\n0,1.25,2\n20,-2,3\n"},
	"commented units":      {text: "# x c\n# [mm] [m/s]\n" + millimetres},
	"units above":          {text: "# mm m/s\n# x c\n" + millimetres},
	"other units":          {text: "x(cm) c(km/h)\n-0.41 0\n0 4.5\n2 -7.2\n"},
	"units, by number":     {"r U\n(mm) (m/s)\n" + millimetres, byNumber},
	"units alone":          {"# mm m/s\n" + millimetres, byNumber},
	"scale":                {"x/D c\n-0.5125 0\n0 1.25\n2.5 -2\n", byHeading("x/D", "c").scaled(0.008, 0)},
	"scale repeats a unit": {"x[mm] c\n" + millimetres, request{}.scaled(0.001, 0)},
	"scale for a unit":     {"x[thou] c[s]\n" + millimetres, request{}.scaled(0.001, 1)},
	"exact spelling":       {"x C c\n" + threeWide, byHeading("x", "C")},

	"DNS":      {"# ny = 3,  Re = 587\n#\n#   y    Umean    y+\n#\n" + threeWide, byHeading("y", "Umean")},
	"brackets": {"% (1-r) (Uz^+) (Pressure strain)%\n" + threeWide, byHeading("(1-r)", "(Uz^+)")},
	"spaces in headings": {"Wall distance (mm)   Mean speed (m/s)\n" + millimetres,
		byHeading("Wall distance", "mean speed")},
	"OpenFOAM": {with(" \t", threeWide), byNumber},
	"ERCOFTAC": {"# Profile at z/H= .0\n#  r (mm)   u_m_vel.(m/s)   3 points\n" + millimetres,
		byNumber.scaled(0.001, 0)},
	"Tecplot": {text: "TITLE = \"a\"\nVARIABLES = \"X(mm)\"\n\"C (m/s)\"\nZONE T=\"cut 1 2\"\n I=3, J=1\n" +
		" DATAPACKING=POINT\n DT=(SINGLE SINGLE)\n" + millimetres},
	"first zone": {"variables=x,c\nzone t=a\n" + aligned + "variables=c,x\nzone t=b\n" + otherZone, request{zone: 1}},
	"later zone": {"variables=c,x\nzone t=a\n" + otherZone + "variables=x,c\nzone t=b\n" + aligned, request{zone: 2}},
	"Fluent": {"(title \"Speed\")\n(labels \"Position\" \"X Velocity\")\n\n((xy/key/label \"line-1\")\n" +
		with("\t", aligned) + ")\n", byHeading("Position", "X Velocity")},
}

func TestPublishedFormsGiveTheSameBits(t *testing.T) {
	want := [2][]float64{{-0.0041, 0, 0.02}, {0, 1.25, -2}}
	for name, e := range readable {
		got, err := e.read(e.text)
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

var refused = []struct {
	example
	message string
}{
	{example{text: "x,C_0\n" + commas}, `no column is headed "c": the headings are 1 "x", 2 "C_0"`},
	{example{text: "x,c,c\n" + with(",", threeWide)}, `2 columns are headed "c"`},
	{example{text: aligned}, "2 columns, and no line has as many headings"},
	{example{text: "# x c\n" + threeWide}, `3 columns, and no line has as many headings (line 1 is "# x c")`},
	{example{text: "#\tx\tc\n" + with("\t", threeWide)}, "no line has as many headings"},
	{example{text: "#\tx\tc\tnote\n0\t5\t6\t\n1\t7\t8\t\n"}, "no line has as many headings"},
	{example{text: "# c over x\n" + threeWide}, "no line has as many headings"},
	{example{text: "# c vs x\n# r U rms\n" + threeWide}, `the headings are 1 "r"`},
	{example{text: "x (mm) c\n" + threeWide}, "no line has as many headings"},
	{example{aligned, request{columns: [2]Column{{Number: 1}, {Number: 3}}}}, "there is no column 3"},
	{example{text: "x,c\n"}, "no line is a row of numbers"},

	{example{text: "x n c\n0 1 2\n1 3\n2 4 5\n"}, "line 3 has 2 of the 3 cells of line 2"},
	{example{text: "x,c\n0,0\n0,5,1,25\n1,1\n"}, `line 3 has "1" under no heading`},
	{example{text: "x\t\tc\t\tn\n0\t1\t2\n1\t\t2\t\t3\n"}, `line 2 has "1" under no heading`},
	{example{text: "x,c\n0,n/a\n" + commas}, `line 2 has "n/a" in column 2 ("c")`},
	{example{text: "x,c\n#DIV/0!,1\n" + commas}, `line 2 has "#DIV/0!"`},
	{example{"n/a 1\n" + aligned, byNumber}, `line 1 has "n/a" in column 1`},
	{example{text: "x,c\n0,NaN\n" + commas}, `line 2 has "NaN"`},
	{example{text: "x,c\n0,1e999\n" + commas}, `line 2 has "1e999"`},
	{example{text: "x;c\n0;1,250\n1;2\n"}, `line 2 has "1,250", whose mark may separate thousands`},
	{example{text: "x;c;n\n0;1.250;0,5\n1;2;3\n"}, `line 2 has "1.250", whose mark`},

	{example{text: "x[thou] c\n" + aligned}, `column 1 ("x[thou]") is in "thou", which is no known unit of length`},
	{example{text: "x,c\nthou,knots\n" + commas}, `is in "thou"`},
	{example{text: "x[m] c[mm]\n" + aligned}, "is in mm, which is a length and not a velocity"},
	{example{"x[mm] c\n" + aligned, request{}.scaled(0.008, 0)}, "the factor 0.001, and the scale 0.008 contradicts"},
	{example{text: "x[m],c\nmm,m/s\n" + commas}, `line 2 gives "x[m]" the unit "mm"`},
	{example{text: "# lengths in mm\nx c\n" + millimetres}, "has no unit, but line 1 mentions mm"},
	{example{text: "# x c n\n# mm m/s\n" + threeWide}, "line 2 mentions mm"},
	{example{"#  r (mm)   U (m/s)   3 points\n" + millimetres, byNumber}, "line 1 mentions mm"},
	{example{"# speeds in cm/s\n" + aligned, byNumber}, "line 1 mentions cm/s"},
	{example{"x_in c\n" + aligned, byNumber}, "may be in inches"},

	{example{text: "variables=x,c\nzone t=a\n" + aligned + "zone t=b\n" + otherZone},
		"there are 2 zones (1: zone t=a; 2: zone t=b)"},
	{example{text: "variables=x,c\n" + aligned + "ZONE\n" + otherZone}, "there are 2 zones"},
	{example{"((xy/key/label \"a\")\n" + aligned + ")\n((xy/key/label \"b\")\n" + otherZone + ")\n", byNumber},
		"there are 2 zones"},
	{example{"x c\n" + aligned, request{zone: 2}}, "there is only one zone"},
	{example{text: "variables=x,c\nzone i=2, f=block\n" + otherZone}, "line 2 declares Tecplot's BLOCK packing"},
	{example{"variables=x,c,a,b\n" + otherZone, byNumber}, "4 variables are declared, but the rows have 2 cells"},
	{example{text: "variables=x,c\n" + aligned + "variables=c,x\n" + otherZone}, "line 5 starts a second table"},
	{example{text: "# x c\n" + aligned + "# x[mm] c\n" + otherZone}, "line 5 starts a second table"},
	{example{text: "x c\n" + aligned + "x c\n" + otherZone}, `line 5 has "x"`},
}

func TestDoubtfulTablesAreRefused(t *testing.T) {
	for _, r := range refused {
		got, err := r.read(r.text)
		if err == nil || !strings.Contains(err.Error(), r.message) {
			t.Errorf("%q: got %v and %v, want %q", r.text, got, err, r.message)
		}
	}
}

func TestMillimetresAreTheFloatsOfTypedMetres(t *testing.T) {
	var text strings.Builder
	var want []float64
	text.WriteString("x[mm] c\n")
	for i := range 2000 {
		fmt.Fprintf(&text, "%d.%02d 1\n", i/100, i%100)
		metres, _ := strconv.ParseFloat(fmt.Sprintf("0.%05d", i), 64)
		want = append(want, metres)
	}
	got, err := request{}.read(text.String())
	if err != nil || !reflect.DeepEqual(got[0], want) {
		t.Errorf("the floats differ: %v", err)
	}
}

// Whatever is read must be two finite columns of one length, and a title above it must change nothing.
func FuzzParse(f *testing.F) {
	for _, e := range readable {
		f.Add(e.text, e.request == byNumber, e.zone)
	}
	for _, r := range refused {
		f.Add(r.text, r.request == byNumber, r.zone)
	}
	f.Fuzz(func(t *testing.T, text string, isByNumber bool, zone int) {
		r := request{}
		if isByNumber {
			r = byNumber
		}
		r.zone = zone
		got, err := r.read(text)
		if err != nil {
			return
		}
		if len(got[0]) == 0 || len(got[0]) != len(got[1]) {
			t.Fatalf("got %v", got)
		}
		for _, value := range append(got[0], got[1]...) {
			if math.IsNaN(value) || math.IsInf(value, 0) {
				t.Fatalf("got %v", got)
			}
		}
		titled, err := r.read("# sketch of c over x\n" + text)
		if err != nil || !reflect.DeepEqual(titled, got) {
			t.Errorf("got %v, and with a title %v, %v", got, titled, err)
		}
	})
}
