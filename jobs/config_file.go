package jobs

import (
	"fmt"
	"hash/crc32"
	"os"
	"regexp"
	"slices"
	"strings"

	"eddyline/configs"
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

// configSays reports whether config.toml has the job's settings in some sections.
func (j *Job) configSays(sections []string) bool {
	_, recorded := j.recordedConfig()
	return recorded != nil && recorded.TOML(sections, false) == j.Settings.TOML(sections, false)
}

// checkConfig refuses a config.toml that says something else than the job in some sections, and is
// not Eddyline's to replace.
func (j *Job) checkConfig(sections []string) error {
	if !fileExists(j.path(configFile)) || j.configSays(sections) {
		return nil
	}
	own, ownErr := os.Stat(j.path(configFile))
	given, givenErr := os.Stat(j.Config)
	copiedIn := ownErr == nil && givenErr == nil && os.SameFile(own, given) && !dataset.HasPieces(j.Out) && !j.hasModel() && !fileExists(j.path(checkpointFile))
	if copiedIn || !isUnedited(j.recordedConfig()) {
		return foreignError(j.path(configFile))
	}
	return nil
}

// recordConfig writes config.toml, unless it has the job's settings in some sections.
func (j *Job) recordConfig(sections []string) error {
	if j.configSays(sections) {
		return nil
	}
	if err := j.checkConfig(sections); err != nil {
		return err
	}
	body := j.Settings.TOML(configs.AllSections, true)
	heading := fmt.Sprintf("%s (commit %s, checksum %s).", configHeading, Commit(), textChecksum(body))
	return atomicfile.WriteText(j.path(configFile), heading+"\n\n"+body)
}
