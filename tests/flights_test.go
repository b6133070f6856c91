package tests

import (
	"os"
	"syscall"
	"testing"
	"time"
)

// A realization of this channel takes about a second.
const longRealizations = "simulate channel --set flow.re_tau=700 --set time.end=300 --set time.snapshots=10 " +
	"--set ensemble.realizations=3 --set ensemble.keep=2 --out "

func TestRealizationsInFlightResumeToTheSameBits(t *testing.T) {
	b := newBench(t)
	b.run(longRealizations + "whole")

	p := b.on(2).start(longRealizations + "a --threads 1" + oftenSaved)
	b.awaitFile("a/data/flights/[^.]*")
	b.check(p.Process.Signal(syscall.SIGUSR1))
	p.wait(75)
	b.contains(b.run("status a"), "in flight")

	// One thread takes up the first of them, and is killed once it has stored that again.
	first := b.glob("a/data/flights/*-0.h5")[0]
	stored := string(b.read(first))
	p = b.start(longRealizations + "a --threads 1" + oftenSaved)
	b.eventually("a later state", func() bool {
		now, _ := os.ReadFile(b.path(first)) // it is gone if it has landed
		return string(now) != stored
	})
	p.killAll()
	p.wait(-1)

	b.run(longRealizations + "a --threads 3")
	b.sameData("a", "whole")
	if left := b.glob("a/data/flights/[^.]*"); left != nil || len(b.glob("a/data/cases/[^.]*")) != 1 {
		t.Errorf("%v and %v are left", left, b.glob("a/data/cases/*"))
	}
}

// One realization of this channel would take days, so these commands end only if they do not wait for it.
func TestNoCommandWaitsForAnEndlessRealization(t *testing.T) {
	b := newBench(t)
	const endless = "channel --set flow.re_tau=30000 --set time.snapshots=2 --out a"
	b.contains(b.run("plan "+endless), "core-hours", "was timed over the first")

	p := b.start("simulate " + endless)
	b.awaitFile("a/data/dataset.json")
	time.Sleep(100 * time.Millisecond)
	b.check(p.Process.Signal(syscall.SIGTERM))
	p.wait(75)
	if b.glob("a/data/flights/*.h5") == nil {
		t.Error("the realization in flight was not kept")
	}
}
