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

// progress shows stages on standard error: as a bar on a terminal, and as a line every few seconds in a log.
type progress struct {
	lock     sync.Mutex
	stage    string
	fraction float64
	detail   string
	started  time.Time
	bar      *progressbar.ProgressBar
	reminder *time.Timer // of a log; it keeps time by itself, as a stage may go long without an update
}

const (
	barSteps    = 1000
	logInterval = 9 * time.Second
)

func (p *progress) Update(stage string, fraction float64, detail string) {
	p.lock.Lock()
	defer p.lock.Unlock()
	if stage != p.stage {
		p.begin(stage)
	} else if p.fraction >= 1 {
		return
	}
	p.fraction, p.detail = fraction, detail
	if fraction >= 1 {
		p.clear()
		p.printLine()
	} else if p.bar != nil {
		p.bar.Describe(stage + " " + detail)
		_ = p.bar.Set(int(fraction * barSteps))
	}
}

func (p *progress) begin(stage string) {
	p.clear()
	p.stage, p.started = stage, time.Now()
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		p.reminder = time.AfterFunc(logInterval, p.remind)
		return
	}
	p.bar = progressbar.NewOptions(barSteps, progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish(), progressbar.OptionSetWidth(24))
}

func (p *progress) remind() {
	p.lock.Lock()
	defer p.lock.Unlock()
	if p.reminder != nil {
		p.printLine()
		p.reminder.Reset(logInterval)
	}
}

func (p *progress) printLine() {
	line := fmt.Sprintf("%-9s %5.1f%%  %6.1f s  %s", p.stage, 100*p.fraction, time.Since(p.started).Seconds(), p.detail)
	fmt.Fprintln(os.Stderr, strings.TrimSpace(line))
}

func (p *progress) Note(text string) {
	p.lock.Lock()
	defer p.lock.Unlock()
	if p.bar != nil {
		_ = p.bar.Clear()
	}
	fmt.Fprintln(os.Stderr, "note:", text)
}

// end shows no more of the present stage.
func (p *progress) end() {
	p.lock.Lock()
	defer p.lock.Unlock()
	p.clear()
}

// clear takes the bar off the screen, and stops the log's lines.
func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Finish()
	}
	if p.reminder != nil {
		p.reminder.Stop()
	}
	p.bar, p.reminder = nil, nil
}
