package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"time"
)

// A measurement is one run of a program. The zero value stands for a missing peer.
type measurement struct {
	// fastest is the shortest time among the repetitions.
	wall, fastest time.Duration
	// peak is the largest resident size in bytes, or 0 if the system does not tell.
	peak     int64
	output   []byte
	timedOut bool
}

// A run that is quicker than repeatBelow is repeated, and the median counts.
// Short runs suffer most from a busy host, and are repeated to fill a time.
const (
	repeatBelow = 3 * time.Second
	repetitions = 3
	fill        = 5 * time.Second
)

// measure times a program from its start to its exit. Exit statuses up to
// highestStatus are answers and not failures.
func measure(limit time.Duration, highestStatus int, program string, args ...string) (measurement, error) {
	var runs []measurement
	for start := time.Now(); len(runs) == 0 || runs[0].wall < repeatBelow && (len(runs) < repetitions || time.Since(start) < fill); {
		m, err := measureOnce(limit, highestStatus, program, args...)
		if err != nil {
			return m, err
		}
		runs = append(runs, m)
	}
	slices.SortFunc(runs, func(a, b measurement) int { return cmp.Compare(a.wall, b.wall) })
	median := runs[len(runs)/2]
	median.fastest = runs[0].wall
	return median, nil
}

func measureOnce(limit time.Duration, highestStatus int, program string, args ...string) (measurement, error) {
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	start := time.Now()
	err := cmd.Run()
	m := measurement{wall: time.Since(start), output: stdout.Bytes(), timedOut: ctx.Err() != nil}
	exit, exited := errors.AsType[*exec.ExitError](err)
	if answered := exited && exit.Exited() && exit.ExitCode() <= highestStatus; err != nil && !answered && !m.timedOut {
		return m, fmt.Errorf("%v: %w: %.300s", cmd, err, stderr.Bytes())
	}
	m.peak = peakMemory(cmd.ProcessState)
	return m, nil
}

// peer is [measure] for a program that may be missing.
func peer(limit time.Duration, highestStatus int, program string, args ...string) (measurement, error) {
	if _, err := exec.LookPath(program); err != nil {
		return measurement{}, nil
	}
	return measure(limit, highestStatus, program, args...)
}

// patience is the time that any run is given.
const patience = 20 * time.Minute

func (m measurement) time() string {
	switch {
	case m.wall == 0:
		return "not on PATH"
	case m.timedOut:
		return fmt.Sprintf("over %.0f s", m.wall.Seconds())
	case m.wall < time.Second:
		return fmt.Sprintf("%d ms", m.wall.Milliseconds())
	}
	return fmt.Sprintf("%.2f s", m.wall.Seconds())
}

// times adds the fastest repetition, which shows how much of the time the host has caused.
func (m measurement) times() string {
	if m.wall == 0 || m.timedOut {
		return m.time()
	}
	return m.time() + " (" + measurement{wall: m.fastest}.time() + ")"
}

func (m measurement) memory() string {
	if m.peak == 0 {
		return "–"
	}
	return fmt.Sprintf("%d MiB", m.peak>>20)
}

// A report is the part of Petrel's JSON result that the tables need.
type report struct {
	States, Edges int64
	Complete      bool
	Net           struct{ Places, Transitions int64 }
	Properties    []struct {
		Name, Verdict string
		States        int64
	}
}

// exitUnknown is the highest exit status of Petrel.
const exitUnknown = 3

// ask measures a command of Petrel on one input.
func (b *bench) ask(args ...string) (measurement, report, error) {
	m, err := measure(patience, exitUnknown, b.petrel, append(args, "--format", "json")...)
	if err != nil {
		return m, report{}, err
	}
	var document struct{ Results []report }
	if err := json.Unmarshal(m.output, &document); err != nil || len(document.Results) != 1 {
		return m, report{}, fmt.Errorf("petrel %v printed %.300s", args, m.output)
	}
	r := document.Results[0]
	if !r.Complete && len(r.Properties) == 0 {
		return m, r, fmt.Errorf("petrel %v did not finish: %.300s", args, m.output)
	}
	return m, r, nil
}

// stored returns the most states that a property needed.
func (r report) stored() int64 {
	var states int64
	for _, p := range r.Properties {
		states = max(states, p.States)
	}
	return states
}

// verdicts counts the properties that hold, and names the others.
func (r report) verdicts() string {
	holding, others := 0, ""
	for _, p := range r.Properties {
		if p.Verdict == "holds" {
			holding++
		} else {
			others += fmt.Sprintf(", %s %s", p.Name, p.Verdict)
		}
	}
	return fmt.Sprintf("%d hold%s", holding, others)
}
