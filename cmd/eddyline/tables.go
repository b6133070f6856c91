package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"eddyline/jobs"
)

func (t *terminal) printf(format string, arguments ...any) {
	_, _ = fmt.Fprintf(t.out, format, arguments...)
}

func counted(n int, noun string) string { return english.Plural(n, noun, "") }

// printTable aligns rows of cells.
func (t *terminal) printTable(rows [][]string) {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	for _, cells := range rows {
		_, _ = fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	_ = table.Flush()
	for line := range strings.Lines(text.String()) {
		t.printf("%s\n", strings.TrimRight(line, " \n"))
	}
}

func (t *terminal) printPairs(pairs [][2]string) {
	var rows [][]string
	for _, pair := range pairs {
		rows = append(rows, pair[:])
	}
	t.printTable(rows)
}

func (t *terminal) printSimulated(s *jobs.Simulated) {
	if s != nil {
		t.printf("%s: %s of %s, %d of them kept\n", s.Dir, counted(s.Cases, "case"), counted(s.Realizations, "realization"), s.Kept)
	}
}

func (t *terminal) printTrained(dir string, trained *jobs.Trained) {
	t.printf("%s: a model of %s parameters, trained for %s in %.1f s to a loss of %.3g\n", dir,
		humanize.Comma(int64(trained.Model.Network.Size())), counted(trained.Steps, "step"), trained.Seconds, trained.Losses[len(trained.Losses)-1])
}

func (t *terminal) printPlan(p *jobs.Plan) {
	if p == nil {
		return
	}
	t.printf("%s of %s, from pilots at %s\n\n", counted(p.Cases, "case"), counted(p.Realizations, "realization"), counted(p.Pilots, "corner"))
	rows := [][]string{{"stage", "core-seconds", "core-hours", "memory a rank"}}
	for _, stage := range p.Stages {
		rows = append(rows, []string{stage.Name, figure(stage.Seconds), figure(stage.Seconds / 3600), humanize.Bytes(uint64(stage.Memory))})
	}
	t.printTable(rows)
	t.printf("\ndisk: %s MB, of %s free\n", figure(p.Disk/1e6), humanize.Bytes(p.Free))
	for _, fault := range p.Faults {
		t.printf("%s\n", fault)
	}
	t.printf("\n%s\n", p.Sbatch)
}

func (t *terminal) printScaling(points []jobs.ScalingPoint) {
	if points == nil {
		return
	}
	t.printf("%s\n\n", points[0].Hardware)
	rows := [][]string{{"stage", "study", "ranks", "work", "seconds", "spread", "efficiency", "compute", "communication", "I/O", "core-hours"}}
	for _, p := range points {
		rows = append(rows, []string{
			p.Stage, p.Study, fmt.Sprint(p.Ranks), fmt.Sprintf("%d %s", p.Work, p.Unit), figure(p.Seconds), fmt.Sprintf("%.1f %%", 100*p.Spread),
			fmt.Sprintf("%.1f %%", 100*p.Efficiency), figure(p.Compute), figure(p.Communication), figure(p.IO), figure(p.CoreHours),
		})
	}
	t.printTable(rows)
}

// figure gives three digits, without an exponent for large numbers.
func figure(x float64) string {
	if x >= 1000 {
		return fmt.Sprintf("%.0f", x)
	}
	return fmt.Sprintf("%.3g", x)
}

func triple(errors jobs.Triple) string {
	return fmt.Sprintf("%.4f / %.4f / %.4f", errors[0], errors[1], errors[2])
}

func sortedKeys[T any](m map[string]T) []string { return slices.Sorted(maps.Keys(m)) }

func (t *terminal) printMetrics(m *jobs.Metrics) {
	if m == nil {
		return
	}
	article, articleHeading := cmp.Or(m.Article, &jobs.Article{}), map[bool]string{true: "article"}[m.Article != nil]
	t.printf("\nsurrogate of kind %s, %s parameters\n\n", m.Kind, humanize.Comma(int64(m.Parameters)))

	rows := [][]string{{"rel-L2 at 25 / 50 / 100 % of the end time", "u", "v", articleHeading}}
	for _, comparison := range sortedKeys(m.Errors) {
		errors, cited := m.Errors[comparison], ""
		if e, ok := article.Errors[comparison]; ok {
			cited = fmt.Sprintf("%.3f / %.3f / %.3f", e[0], e[1], e[2])
		}
		rows = append(rows, []string{comparison, triple(errors["u"]), triple(errors["v"]), cited})
		if rms, ok := errors["u_rms"]; ok {
			rows = append(rows, []string{"  its rms", triple(rms), triple(errors["v_rms"]), ""})
		}
		for _, method := range sortedKeys(m.Yardsticks[comparison]) {
			yardstick, v := m.Yardsticks[comparison][method], ""
			if errors, ok := yardstick["v"]; ok {
				v = triple(errors)
			}
			rows = append(rows, []string{"  yardstick: " + method, triple(yardstick["u"]), v, ""})
		}
	}
	t.printTable(rows)

	rows = [][]string{{"", "", ""}, {"cost, s (of one core, except training)", "here", articleHeading}}
	for _, name := range sortedKeys(m.Costs) {
		cited := ""
		if seconds, ok := article.Costs[name]; ok {
			cited = figure(seconds)
		}
		rows = append(rows, []string{name, figure(m.Costs[name]), cited})
	}
	rows = append(rows, []string{"", "", ""})
	for _, name := range sortedKeys(m.Worth) {
		rows = append(rows, []string{name, figure(m.Worth[name]), ""})
	}
	for _, name := range sortedKeys(m.EddyCount) {
		rows = append(rows, []string{"eddies a realization, " + name, fmt.Sprintf("%.1f", m.EddyCount[name]), ""})
	}
	t.printTable(rows)
}
