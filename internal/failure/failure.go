// Package failure gives errors the program's exit codes.
package failure

import (
	"errors"
	"fmt"
)

// The exit codes other than 0 and 1.
const (
	UsageCode   = 2
	StoppedCode = 75
)

// Error is an error with an exit code, which it keeps on its way to other ranks.
type Error struct {
	Code    int
	Message string
}

func (e Error) Error() string { return e.Message }

// ErrStopped ends a stage that was asked to stop and has saved its work.
var ErrStopped error = Error{Code: StoppedCode, Message: "stopped on request: the same command goes on from here"}

// ErrInterrupted ends a command that was asked to stop and has no work to save.
var ErrInterrupted = errors.New("interrupted: nothing was written")

// Usage marks an error, unless it is nil, as one in the command or its config.
func Usage(err error) error {
	if err == nil {
		return nil
	}
	return Error{Code: UsageCode, Message: err.Error()}
}

// Usagef is Usage with a formatted message.
func Usagef(format string, arguments ...any) error { return Usage(fmt.Errorf(format, arguments...)) }

// ExitCode is 0 for nil, the code of an [Error], and 1 for any other error.
func ExitCode(err error) int {
	if coded, ok := errors.AsType[Error](err); ok {
		return coded.Code
	}
	if err != nil {
		return 1
	}
	return 0
}
