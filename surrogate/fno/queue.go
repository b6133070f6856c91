package fno

// queue gathers the items of many goroutines into batches. One of those that wait does the work.
type queue[T any] struct {
	waiting chan request[T]
	turn    chan struct{} // taken by the goroutine that works
	batch   int           // the most items at once
	work    func(items []T) error
}

type request[T any] struct {
	item T
	done chan error
}

func newQueue[T any](goroutines, batch int, work func([]T) error) *queue[T] {
	return &queue[T]{waiting: make(chan request[T], goroutines), turn: make(chan struct{}, 1), batch: batch, work: work}
}

// do returns when the item's batch has been worked on.
func (q *queue[T]) do(item T) error {
	done := make(chan error, 1)
	q.waiting <- request[T]{item, done}
	for {
		select {
		case err := <-done:
			return err
		case q.turn <- struct{}{}:
			q.serve()
			<-q.turn
		}
	}
}

func (q *queue[T]) serve() {
	requests := make([]request[T], min(len(q.waiting), q.batch))
	if len(requests) == 0 {
		return
	}
	items := make([]T, len(requests))
	for i := range requests {
		requests[i] = <-q.waiting
		items[i] = requests[i].item
	}
	err := q.work(items)
	for _, r := range requests {
		r.done <- err
	}
}
