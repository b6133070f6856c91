package configs

import (
	"errors"
	"fmt"
	"maps"
	"strings"

	"eddyline/solver/model"
)

// Conditions is a field's ends and its source. Whatever is not set is absent.
type Conditions struct {
	Walls, Fluxes [2]Sweep // at the lower and the upper end
	Source        Sweep
	SourceShape   string
}

// The keys of each end.
var (
	wallKeys = [2]string{"lower_wall", "upper_wall"}
	fluxKeys = [2]string{"lower_flux", "upper_flux"}
)

// followsU is the source_shape of a source in proportion to u.
const followsU = "velocity"

func (c *Conditions) parts() []setting {
	return []setting{
		{key: wallKeys[model.Lower], value: &c.Walls[model.Lower], rule: anyNumber},
		{key: wallKeys[model.Upper], value: &c.Walls[model.Upper], rule: anyNumber},
		{key: fluxKeys[model.Lower], value: &c.Fluxes[model.Lower], rule: anyNumber},
		{key: fluxKeys[model.Upper], value: &c.Fluxes[model.Upper], rule: anyNumber},
		{key: "source", value: &c.Source, rule: anyNumber},
		{key: "source_shape", value: &c.SourceShape, rule: oneOf("uniform", followsU)},
	}
}

// conditionUnits is the unit of one of those parts. A scalar's own unit is left out.
func conditionUnits(part string, ofVelocity bool) string {
	units := [2]string{"", "m/s"}
	if strings.HasSuffix(part, "_flux") {
		units = [2]string{"m/s", "m2/s2"}
	} else if part == "source" {
		units = [2]string{"1/s", "m/s2"}
	}
	if ofVelocity {
		return units[1]
	}
	return units[0]
}

func (c Conditions) hasWall(side int) bool { return c.Walls[side].isSet() || c.Fluxes[side].isSet() }
func (c Conditions) isSet() bool {
	return c.hasWall(model.Lower) || c.hasWall(model.Upper) || c.Source.isSet()
}

// at gives the conditions of the field of that name their values in one case.
func (c Conditions) at(field string, point Point) model.Conditions {
	var conditions model.Conditions
	for side := range conditions.Ends {
		if c.Walls[side].isSet() {
			conditions.Ends[side] = model.Wall(point[field+"_"+wallKeys[side]])
		} else if c.Fluxes[side].isSet() {
			conditions.Ends[side] = model.Flux(point[field+"_"+fluxKeys[side]])
		}
	}
	if c.Source.isSet() {
		conditions.Sources = []model.Source{{Rate: point[field+"_source"], FollowsU: c.SourceShape == followsU}}
	}
	return conditions
}

// splitPairs replaces walls and wall_fluxes by the keys of the two ends.
func splitPairs(given map[string]any) (map[string]any, error) {
	table := maps.Clone(given)
	for name, keys := range map[string][2]string{"walls": wallKeys, "wall_fluxes": fluxKeys} {
		if table[name] == nil {
			continue
		}
		both := items(table[name])
		if len(both) != 2 {
			return nil, fmt.Errorf("whose %s must hold two values, for the lower and the upper end", name)
		}
		_, firstIsList := both[0].([]any)
		_, secondIsList := both[1].([]any)
		if firstIsList && secondIsList {
			return nil, fmt.Errorf("whose %s could be two pairs, or a list for each end: "+
				"sweep %s and %s, or give pairs of them in sweep.cases", name, keys[0], keys[1])
		}
		for side, key := range keys {
			if table[key] != nil {
				return nil, fmt.Errorf("which has both %s and %s", name, key)
			}
			table[key] = both[side]
		}
		delete(table, name)
	}
	return table, nil
}

// assign takes an inline table, which may hold some other parts too. Its errors follow a comma.
func (c *Conditions) assign(given map[string]any, others ...setting) error {
	table, err := splitPairs(given)
	if err != nil {
		return err
	}
	shorthands := []setting{{key: "walls"}, {key: "wall_fluxes"}} // so that a message lists them
	if err := assignParts(append(append(others, shorthands...), c.parts()...), table); err != nil {
		return err
	}
	for side, name := range []string{"lower", "upper"} {
		if c.Walls[side].isSet() && c.Fluxes[side].isSet() {
			return fmt.Errorf("whose %s end cannot both hold a value and pass a given flux", name)
		}
	}
	if c.SourceShape != followsU {
		c.SourceShape = ""
	} else if !c.Source.isSet() {
		return errors.New("whose source_shape needs a source")
	}
	return nil
}

func conditionsOf(value any) (Conditions, error) {
	var c Conditions
	table, ok := value.(map[string]any)
	if !ok {
		return c, fmt.Errorf("must be a table such as {walls = [0, 1], source = 0.5}, not %s", describe(value))
	}
	if err := c.assign(table); err != nil {
		return c, fmt.Errorf("is a velocity, %w", err)
	}
	return c, nil
}

// writtenParts leaves out those that are not set.
func writtenParts(parts []setting) inlineTable {
	table := inlineTable{}
	for _, part := range parts {
		sweep, isSweep := part.value.(*Sweep)
		if isSweep && !sweep.isSet() || part.written() == "" {
			continue
		}
		table = append(table, pair{part.key, part.written()})
	}
	return table
}
