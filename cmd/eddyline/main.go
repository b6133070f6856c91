// Eddyline runs ensembles of One-Dimensional Turbulence and trains neural surrogates on them.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"eddyline/internal/failure"
	"eddyline/internal/vector"
	"eddyline/jobs/session"
	"eddyline/parallel"
)

func main() { os.Exit(run()) }

func run() int {
	ctx := stopOnSignal()
	world, err := parallel.Start()
	if err != nil {
		if parallel.LaunchedFirst() {
			complain(err)
		} else {
			// A launcher kills all when one fails, and these processes have no barrier to wait at.
			time.Sleep(3 * time.Second)
		}
		return failure.UsageCode
	}

	code := runCommand(ctx, world)
	if ctx.Err() != nil {
		world.StopAfterSignal(code)
	} else {
		world.Stop()
	}
	return code
}

// runCommand does what the command line asks, and returns the exit code.
func runCommand(ctx context.Context, world *parallel.World) int {
	t := &terminal{Session: session.Session{World: world, Progress: session.Silent{}}, out: io.Discard}
	shown := &progress{}
	if world.Leads() {
		t.Progress, t.out = shown, os.Stdout
	}
	var err error
	vectorPath := os.Getenv("EDDYLINE_VECTOR")
	if vectorPath != "" {
		err = vector.Use(vectorPath)
	}
	err = world.Agree(failure.Usage(err))
	if err == nil {
		err = t.execute(ctx)
	}
	shown.end()
	if err != nil && world.Leads() {
		complain(err)
	}
	return failure.ExitCode(err)
}

func complain(err error) { fmt.Fprintln(os.Stderr, "eddyline:", err) }

// stopOnSignal returns a context that a scheduler's warning or Ctrl-C cancels. A second Ctrl-C kills.
func stopOnSignal() context.Context {
	// The other signals stay caught until the process ends.
	ctx, _ := signal.NotifyContext(context.Background(), syscall.SIGUSR1, syscall.SIGTERM, os.Interrupt)
	context.AfterFunc(ctx, func() { signal.Reset(os.Interrupt) })
	return ctx
}
