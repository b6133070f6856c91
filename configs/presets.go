package configs

import (
	"embed"
	"fmt"
	"strings"
)

// Presets are examples. No default comes from them.
//
//go:embed presets/*.toml
var presets embed.FS

// Presets names the configs that are built in.
func Presets() []string {
	var names []string
	files, _ := presets.ReadDir("presets") // which cannot fail
	for _, file := range files {
		names = append(names, strings.TrimSuffix(file.Name(), ".toml"))
	}
	return names
}

func presetText(name string) (string, bool) {
	text, err := presets.ReadFile("presets/" + name + ".toml")
	return string(text), err == nil
}

const sweepHint = "# A list or a range in place of a number sweeps it.\n"

// Annotated is a preset with every setting written out and explained, to edit.
func Annotated(preset string) (string, error) {
	text, ok := presetText(preset)
	if !ok {
		return "", fmt.Errorf("no preset %q: there are %s", preset, strings.Join(Presets(), ", "))
	}
	c, err := Parse(preset, text)
	if err != nil {
		return "", err
	}
	introduction, _, _ := strings.Cut(text, "\n\n")
	return introduction + "\n" + sweepHint + "\n" + c.AnnotatedTOML(), nil
}
