package configs

import "fmt"

// Merged returns the config with the cases of all parts, each once, and as many kept realizations
// as all have. Their other settings must be the same. Cases that fill a grid become lists of
// values, as if they had been one sweep. Any others become a table.
func Merged(parts []*Config) (*Config, error) {
	merged, err := Parse("", parts[0].TOML(DataSections))
	if err != nil {
		return nil, err
	}
	for _, part := range parts {
		merged.Ensemble.Keep = min(merged.Ensemble.Keep, part.Ensemble.Keep)
	}
	cases, hasOwnGrids := allCases(parts)
	for _, p := range merged.Parameters() {
		*p.sweep = List(cases[p.Name][0])
		if p.Key == pointsKey && hasOwnGrids {
			*p.sweep = Sweep{}
		}
		if p.Automatic() || !cases.varies(p.Name) {
			delete(cases, p.Name)
		}
	}
	merged.Sweep.Halton = 0
	if err := merged.setCases(cases.withoutRepeats()); err != nil {
		return nil, err
	}
	return merged, merged.CheckCases()
}

// allCases also reports whether every case has the grid that its flow would choose.
func allCases(parts []*Config) (cases CaseTable, hasOwnGrids bool) {
	cases, choosePoints := CaseTable{}, parts[0].FlowKind().Points
	hasOwnGrids = choosePoints != nil
	for _, part := range parts {
		for _, point := range part.Cases().All() {
			for name, value := range point {
				cases[name] = append(cases[name], value)
			}
			hasOwnGrids = hasOwnGrids && choosePoints(point) == int(point["points"])
		}
	}
	return cases, hasOwnGrids
}

func (c *Config) setCases(cases CaseTable) error {
	lists, product, numbers := map[string][]float64{}, 1.0, 0
	for name, column := range cases {
		lists[name] = distinct(column)
		product *= float64(len(lists[name]))
		numbers += len(lists[name])
	}
	c.Sweep.Cases = nil
	if product == float64(cases.rows()) {
		for name, list := range lists {
			p, _ := c.Parameter(name)
			*p.sweep = List(list...)
		}
	} else {
		c.Sweep.Cases, numbers = cases, len(cases)*cases.rows()
	}
	if numbers > MaxCaseNumbers {
		return fmt.Errorf("the table of all cases %w", errTooManyNumbers)
	}
	return nil
}

// distinct keeps the first of any equal values.
func distinct(values []float64) []float64 {
	var kept []float64
	seen := map[float64]bool{}
	for _, value := range values {
		if !seen[value] {
			seen[value] = true
			kept = append(kept, value)
		}
	}
	return kept
}
