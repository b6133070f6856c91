// Package threads shares a loop among goroutines.
package threads

import (
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Share returns the part of [0, n) that falls to one of several workers.
func Share(n, worker, workers int) (from, to int) {
	return n * worker / workers, n * (worker + 1) / workers
}

// Split gives each thread its share of [0, n). The shares depend on n and threads alone, so
// floating-point sums over them can be repeated exactly.
func Split(n, threads int, work func(thread, from, to int)) {
	var group sync.WaitGroup
	for thread := 1; thread < threads; thread++ {
		from, to := Share(n, thread, threads)
		group.Go(func() { work(thread, from, to) })
	}
	_, to := Share(n, 0, threads)
	work(0, 0, to)
	group.Wait()
}

// Each hands the items of [0, n) to threads as they become free, and stops at the first error.
func Each(n, threads int, work func(thread, item int) error) error {
	var group errgroup.Group
	var next atomic.Int64
	for thread := range min(threads, n) {
		group.Go(func() error {
			for item := int(next.Add(1)) - 1; item < n; item = int(next.Add(1)) - 1 {
				if err := work(thread, item); err != nil {
					next.Store(int64(n))
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}
