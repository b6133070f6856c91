package adaptive

import (
	"fmt"
	"math"
	"os"
	"strconv"
	"testing"
	"time"

	"eddyline/solver/flows"
	"eddyline/solver/flows/reference"
	"eddyline/solver/model"
)

func env(name string, d float64) float64 {
	if v, err := strconv.ParseFloat(os.Getenv(name), 64); err == nil {
		return v
	}
	return d
}
func knobs() {}
func TestZChannel(t *testing.T) {
	knobs()
	re := env("RE", 590)
	c := flows.NewChannel(re, 401)
	c.Resolution, c.C, c.Z, c.Alpha, c.MaxSize = env("RES", 1), env("C", 5.6), env("Z", 300), env("A", 1.0/6), env("M", .5)
	dns := reference.Channels
	if env("PIPE", 0) > 0 {
		c.Flow = flows.Pipe{ReTau: re}
		dns = reference.Pipes
		c.C, c.Z, c.Alpha = env("C", 6), env("Z", 400), env("A", 2.0/3)
	}
	c.DiffusionNumber = env("DN", .45)
	c.End, c.SpinUp = env("T", 150), 0
	c.Snapshots = int(c.End)
	c.Diagnostics = env("D", 0) > 0
	c.Stretch = c.SuitableStretch()
	s, err := model.NewSetup(c)
	if err != nil {
		t.Fatal(err)
	}
	l := s.NewLine()
	e := NewEngine(s, l)
	e.Reset(c.Stream(int64(env("SEED", 1))), 0)
	t0 := time.Now()
	e.Begin(nil)
	mean, n := make([]float64, 401), 0.0
	for i := range c.Snapshots {
		e.Advance(l, s.Steps)
		if i >= 50 {
			n++
			for j := range mean {
				mean[j] += (l.Fields[0][j] + l.Fields[0][400-j]) / 2
			}
		}
	}
	took := time.Since(t0).Seconds()
	for j := range mean {
		mean[j] /= n
	}
	d := reference.Nearest(dns, re).Columns()
	cu, ours := model.Curve{Y: d["y"], Values: d["u"]}, model.Curve{Y: c.Y(), Values: mean}
	a, b := 0.0, 0.0
	for k := range 1000 {
		y := (float64(k) + .5) / 1000
		a += math.Pow(ours.At(y-1)-cu.At(y), 2)
		b += cu.At(y) * cu.At(y)
	}
	e.zones.arrange(0)
	if env("V", 0) > 0 {
		for z := range e.zones.count() {
			f, en := e.zones.cellsOf(z, z+1)
			fmt.Printf("y+ %.0f dt+ %.2f:", (1+e.line.faces[f])*re, e.zones.all[z].step*re)
			for i := f; i < en; i++ {
				fmt.Printf(" %.1f", e.line.width(i)*re)
			}
			fmt.Println()
		}
	}
	bu := e.Budget()
	fmt.Printf("%.3fs %.2f ms/unit steps %d eddies/unit %.0f cells %.0f bulk %.3f centre %.2f L2 %.4f budget %.1e merged %.4f diss %.2f\n", took, 1e3*took/c.End, s.Steps,
		float64(l.Tally.Eddies)/c.End, float64(l.Tally.Cells)/float64(s.TotalSteps()), s.LineMean(mean), mean[200], math.Sqrt(a/b), bu.Content[0]-bu.Entered[0], bu.Merged[0]/bu.Dissipated[0], bu.Dissipated[0]/c.End/4)
}

func TestZJet(t *testing.T) {
	knobs()
	c := flows.NewRoundJet()
	c.Resolution = env("RES", 1)
	c.Diagnostics = env("D", 0) > 0
	c.Stretch = c.SuitableStretch()
	s, _ := model.NewSetup(c)
	l := s.NewLine()
	e := NewEngine(s, l)
	e.Reset(c.Stream(int64(env("SEED", 1))), 0)
	t0 := time.Now()
	e.Begin(nil)
	b0 := e.Budget()
	for i := range int(env("X", 100)) {
		e.Advance(l, s.Steps)
		if i < 5 || i%10 == 9 {
			e.zones.arrange(0)
			sum := 0.0
			for z := range e.zones.count() {
				sum += e.zones.tick / e.zones.all[z].step
			}
			fmt.Printf("x %d t %.2f cells %d eddies %d uc %.2f tick %.2g active %.1f umin %.3f\n", i+1, time.Since(t0).Seconds(), e.line.count(), l.Tally.Eddies, l.Fields[0][200], e.zones.tick, sum, e.line.leastSpeed)
		}
	}
	b := e.Budget()
	fmt.Println(s.Steps, b.Mass-b.MassEntered-b0.Mass, b.Content[0]-b.Entered[0]-b0.Content[0], b.Merged[0]/b.Dissipated[0], l.Tally.Failure)
}

func TestZMerged(t *testing.T) {
	knobs()

	hs := with(planeJet(), dye(planeJet(), 0, 1))
	hs.Scalars[0].Schmidt = 50
	ch := short(channel(590), 150)
	for _, k := range []struct {
		n    string
		c    model.Case
		reps int
	}{
		{"rjdye", with(roundJet(), dye(roundJet(), 0, 1)), 2}, {"pj", with(planeJet(), dye(planeJet(), 0, 1)), 20}, {"ch", ch, 1}, {"chsc", with(channel(395), heat(1, model.Walls(-1, 1))), 1},
		{"sc5", with(channel(400), heat(5, model.Walls(-1, 1))), 1}, {"sc50", with(channel(400), heat(50, model.Walls(-1, 1))), 1}, {"sc1000", with(channel(180), heat(1000, model.Walls(-1, 1))), 1}, {"pj50", hs, 4}, {"src50", with(channel(400), heat(50, model.Walls(0, 0, model.Source{Rate: 1}))), 1},
	} {
		t0 := time.Now()
		var m, d [5]float64
		cells := 0.0
		for i := range k.reps {
			e, l := begin(t, k.c, i)
			e.Advance(l, e.TotalSteps())
			b := e.Budget()
			for f := range b.Merged {
				m[f] += b.Merged[f]
				d[f] += b.Dissipated[f]
			}
			cells = float64(l.Tally.Cells) / float64(e.TotalSteps())
		}
		f := k.c.Components
		fmt.Printf("%s %.2fs n%.0f %.1f/%.1f%% | ", k.n, time.Since(t0).Seconds(), cells, 100*m[0]/d[0], 100*m[f]/(d[f]+1e-300))
	}
	fmt.Println()
}

func TestZConv(t *testing.T) {
	ticksIfMoving = env("TPR", 16)
	c := short(flows.NewRoundJet(), 0.5)
	c.Flow, c.Length, c.Diagnostics, c.Resolution = flows.RoundJet{Velocity: 10, Diameter: 0.0254, CoFlow: 0.018}, 1, false, env("RES", 1)
	e, l := begin(t, c, 0)
	var s, s2 [4]float64
	n := env("NR", 300)
	t0 := time.Now()
	ex := make([]float64, c.Points)
	for i := range int(n) {
		e.Reset(c.Stream(1), i)
		e.Begin(nil)
		var v [4]float64
		for k := range 10 {
			e.Advance(l, e.Steps)
			if k < 4 {
				continue
			}
			for j, u := range l.Fields[0] {
				ex[j] = u - 0.018
			}
			v[1] += e.LineMean(ex)
			v[2] += (l.Fields[0][190] + l.Fields[0][195] + l.Fields[0][205] + l.Fields[0][210]) / 24
			for j, u := range l.Fields[0] {
				ex[j] = u * u * u
			}
			v[3] += e.LineMean(ex)
		}
		v[0] = float64(l.Tally.Eddies)
		for k := range v {
			s[k] += v[k] / n
			s2[k] += v[k] * v[k] / n
		}
	}
	fmt.Printf("%.3fs each:", time.Since(t0).Seconds()/n)
	for k, name := range []string{"eddies", "flux", "uc", "energy"} {
		fmt.Printf(" %s %.5g±%.1f%%", name, s[k], 100*math.Sqrt((s2[k]/s[k]/s[k]-1)/n))
	}
	fmt.Println()
}
