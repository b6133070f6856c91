// Eddyline runs ensembles of One-Dimensional Turbulence and trains neural surrogates on them.
package main

import (
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	"eddyline/internal/vector"
	"eddyline/jobs"
	"eddyline/parallel"
)

func main() { os.Exit(run()) }

func run() int {
	stop := stopOnSignal()
	world, err := parallel.Start()
	if err != nil {
		if parallel.LaunchedFirst() {
			complain(err)
		} else {
			// A launcher kills all when one fails, and these processes have no barrier to wait at.
			time.Sleep(3 * time.Second)
		}
		return jobs.ExitUsage
	}

	code := runCommand(world, stop)
	if stop.Load() {
		world.StopAfterSignal(code)
	} else {
		world.Stop()
	}
	return code
}

// runCommand does what the command line asks, and returns the exit code.
func runCommand(world *parallel.World, stop *atomic.Bool) int {
	t := &terminal{Session: jobs.Session{World: world, Stop: stop, Progress: jobs.Silent{}}, out: io.Discard}
	shown := &progress{}
	if world.Leads() {
		t.Progress, t.out = shown, os.Stdout
	}
	var err error
	vectorPath := os.Getenv("EDDYLINE_VECTOR")
	if vectorPath != "" {
		err = vector.Use(vectorPath)
	}
	err = world.Agree(jobs.Usage(err))
	if err == nil {
		err = t.execute()
	}
	shown.end()
	if err != nil && world.Leads() {
		complain(err)
	}
	return parallel.ExitCode(err)
}

func complain(err error) { fmt.Fprintln(os.Stderr, "eddyline:", err) }

// stopOnSignal returns a flag that a scheduler's warning or Ctrl-C sets. A second Ctrl-C kills.
func stopOnSignal() *atomic.Bool {
	stop, signals := &atomic.Bool{}, make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGUSR1, syscall.SIGTERM, os.Interrupt)
	go func() {
		<-signals
		stop.Store(true)
		signal.Reset(os.Interrupt)
	}()
	return stop
}
