package jobs

import (
	"fmt"
	"hash/crc32"
	"os"
	"regexp"
	"slices"
	"strings"

	"eddyline/configs"
	"eddyline/internal/files"
	"eddyline/io/atomicfile"
	"eddyline/io/dataset"
)

// config.toml describes the results that are in a directory. While there are none it describes
// those that have been asked for, and from then on only a stage that has finished changes it.

const configHeading = "# Every effective setting of this run, as written by Eddyline"

var (
	headingPattern = regexp.MustCompile(`^` + configHeading + ` \(commit [^,]*?(?:, checksum (\w+))?\)\.$`)
	meaningPattern = regexp.MustCompile(`(?m) +# .*$`)
)

func textChecksum(text string) string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(text))) }

// isUnedited reports whether a config is as Eddyline wrote it. The first ones have no checksum.
func isUnedited(text string, settings *configs.Config) bool {
	heading, body, _ := strings.Cut(text, "\n\n")
	match := headingPattern.FindStringSubmatch(heading)
	switch {
	case match == nil:
		return false
	case match[1] != "":
		return match[1] == textChecksum(body)
	}
	if settings == nil {
		return false
	}
	own := strings.Split(settings.TOML(configs.AllSections, false), "\n")
	lines := strings.Split(meaningPattern.ReplaceAllString(body, ""), "\n")
	return !slices.ContainsFunc(lines, func(line string) bool { return !slices.Contains(own, line) })
}

// recordedConfig returns the text of config.toml, and its settings unless they cannot be read.
func (j *Job) recordedConfig() (text string, settings *configs.Config) {
	contents, _ := os.ReadFile(j.path(configFile))
	settings, err := configs.Parse(configFile, string(contents))
	if err != nil { // a user's own may name a table beside it
		settings, err = configs.Load(j.path(configFile), nil, "")
	}
	if err != nil || len(contents) == 0 {
		return string(contents), nil
	}
	return string(contents), settings
}

// compareConfig reports whether config.toml has the job's settings in some sections. It refuses one
// that says something else, and is not Eddyline's to replace.
func (j *Job) compareConfig(sections []string) (same bool, err error) {
	own, err := os.Stat(j.path(configFile))
	if err != nil {
		return false, nil
	}
	text, recorded := j.recordedConfig()
	if recorded != nil && recorded.TOML(sections, false) == j.Settings.TOML(sections, false) {
		return true, nil
	}
	given, err := os.Stat(j.Config)
	isGiven := err == nil && os.SameFile(own, given)
	hasWork := dataset.HasPieces(j.Out) || j.hasModel() || files.Exists(j.path(checkpointFile))
	if isGiven && !hasWork || !isUnedited(text, recorded) { // the first is a copy that the user has put here
		return false, foreignError(j.path(configFile))
	}
	return false, nil
}

// checkConfig refuses, before any work, what recordConfig would refuse after it.
func (j *Job) checkConfig(sections []string) error {
	_, err := j.compareConfig(sections)
	return err
}

// recordConfig writes config.toml, unless it has the job's settings in some sections.
func (j *Job) recordConfig(sections []string) error {
	if same, err := j.compareConfig(sections); same || err != nil {
		return err
	}
	body := j.Settings.TOML(configs.AllSections, true)
	heading := fmt.Sprintf("%s (commit %s, checksum %s).", configHeading, Commit(), textChecksum(body))
	return atomicfile.WriteText(j.path(configFile), heading+"\n\n"+body)
}
