package main

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/petrel/petrel/check"
	"github.com/petrel/petrel/internal/report"
)

const (
	progressDelay    = time.Second
	progressInterval = 250 * time.Millisecond
	// A log keeps every line, so it gets them rarely.
	progressLogInterval = 10 * time.Second
)

// A progress shows how far long work has come: in one line that it rewrites on
// a terminal, and elsewhere in a line now and then.
type progress struct {
	out      io.Writer
	rewrites bool
	// status says, with mu held, how far the work is.
	status func() string
	timer  *time.Timer

	mu       sync.Mutex
	finished int
	searches map[int]searchSize // by job
	shown    bool
	stopped  bool
}

type searchSize struct {
	check.Progress
	since time.Time
}

// startProgress shows how many of so many jobs are done.
func startProgress(out io.Writer, total int, noun string) *progress {
	p := &progress{out: out}
	p.status = func() string { return fmt.Sprintf("%d of %s done", p.finished, report.Count(total, noun)) }
	return p.start()
}

// showWork shows what is being done, and for how long, until stop is called.
func (a *app) showWork(what string) (stop func()) { return a.startWork(what).stop }

// startWork is showWork for work that also reports the size of a search.
func (a *app) startWork(what string) *progress {
	since := time.Now()
	p := &progress{out: a.stderr, status: func() string {
		return fmt.Sprintf("%s, %v", report.Printable(what), time.Since(since).Truncate(time.Second))
	}}
	return p.start()
}

func (p *progress) start() *progress {
	p.rewrites, p.searches = isTerminal(p.out), map[int]searchSize{}
	delay, interval := progressLogInterval, progressLogInterval
	if p.rewrites {
		delay, interval = progressDelay, progressInterval
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.timer = time.AfterFunc(delay, func() {
		p.aside(func() {
			if !p.stopped {
				p.show()
				p.timer.Reset(interval)
			}
		})
	})
	return p
}

func (p *progress) search(job int, states, bytes int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	size := p.searches[job]
	if size.since.IsZero() || states < size.States {
		size.since = time.Now()
	}
	size.Progress = check.Progress{States: states, Bytes: bytes}
	p.searches[job] = size
}

func (p *progress) done(job int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.searches, job)
	p.finished++
}

// aside takes the progress line off the terminal while f writes.
func (p *progress) aside(f func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.shown {
		fmt.Fprint(p.out, "\r\x1b[K")
		p.shown = false
	}
	f()
}

func (p *progress) stop() {
	p.aside(func() {
		p.stopped = true
		p.timer.Stop()
	})
}

func (p *progress) show() {
	parts := []string{p.status()}
	var states, bytes, rate int64
	for _, s := range p.searches {
		states, bytes = states+s.States, bytes+s.Bytes
		rate += int64(float64(s.States) / max(time.Since(s.since), progressInterval).Seconds())
	}
	if states > 0 {
		parts = append(parts, report.Count(states, "state"), humanize.Comma(rate)+"/s", humanize.Bytes(uint64(bytes)))
	}
	fmt.Fprint(p.out, strings.Join(parts, ", "))
	if p.shown = p.rewrites; !p.rewrites {
		fmt.Fprintln(p.out)
	}
}
