// Package version names the source that the program was built from.
package version

import "runtime/debug"

// commit is set by the Makefile.
var commit string

// Commit is what every output records.
func Commit() string {
	if info, ok := debug.ReadBuildInfo(); commit == "" && ok {
		return info.Main.Version
	}
	return commit
}
