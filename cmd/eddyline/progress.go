package main

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// progress shows stages on standard error: as a bar on a terminal, and as occasional lines in a log.
type progress struct {
	lock           sync.Mutex
	stage          string
	finished       bool
	started, shown time.Time
	bar            *progressbar.ProgressBar
}

func (p *progress) Update(stage string, fraction float64, detail string) {
	p.lock.Lock()
	defer p.lock.Unlock()
	const steps = 1000
	if stage != p.stage {
		p.end()
		p.stage, p.finished, p.started, p.shown = stage, false, time.Now(), time.Now()
		if term.IsTerminal(int(os.Stderr.Fd())) {
			p.bar = progressbar.NewOptions(steps, progressbar.OptionSetWriter(os.Stderr),
				progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish(), progressbar.OptionSetWidth(24))
		}
	}
	// A line every 10 s at first, and fewer as a long job goes on.
	due := time.Since(p.shown) > min(10*time.Minute, max(10*time.Second, time.Since(p.started)/10))
	switch {
	case p.finished:
	case p.bar != nil && fraction < 1:
		p.bar.Describe(stage + " " + detail)
		_ = p.bar.Set(int(fraction * steps))
	case due || fraction >= 1:
		p.end()
		p.shown, p.finished = time.Now(), fraction >= 1
		line := fmt.Sprintf("%-9s %3.0f%%  %6.1f s  %s", stage, 100*fraction, time.Since(p.started).Seconds(), detail)
		fmt.Fprintln(os.Stderr, strings.TrimSpace(line))
	}
}

func (p *progress) Note(text string) {
	p.lock.Lock()
	defer p.lock.Unlock()
	if p.bar != nil {
		_ = p.bar.Clear()
	}
	fmt.Fprintln(os.Stderr, "note:", text)
}

// end takes the bar off the screen.
func (p *progress) end() {
	if p.bar != nil {
		_ = p.bar.Finish()
		p.bar = nil
	}
}
