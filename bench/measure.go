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
	"strings"
	"time"
)

// A measurement is one run of a program. The zero value stands for a missing peer.
type measurement struct {
	wall time.Duration
	// peak is the largest resident size in bytes, or 0 if the system does not tell.
	peak     int64
	output   []byte
	timedOut bool
	// base is the wall time of the same command with the other binary, or 0.
	base time.Duration
}

// A command that is quicker than repeatBelow is repeated, and the median counts.
const (
	repeatBelow = 3 * time.Second
	repetitions = 3
)

// measure times programs from their start to their exit, on the same arguments. They
// take turns, so that a busy host slows them alike. Exit statuses up to
// highestStatus are answers and not failures.
func measure(limit time.Duration, highestStatus int, programs, args []string) ([]measurement, error) {
	runs := make([][]measurement, len(programs))
	for round := 0; round == 0 || round < repetitions && runs[0][0].wall < repeatBelow; round++ {
		for i, program := range programs {
			m, err := measureOnce(limit, highestStatus, program, args...)
			if err != nil {
				return nil, err
			}
			runs[i] = append(runs[i], m)
		}
	}
	medians := make([]measurement, len(programs))
	for i, runs := range runs {
		slices.SortFunc(runs, func(a, b measurement) int { return cmp.Compare(a.wall, b.wall) })
		medians[i] = runs[len(runs)/2]
	}
	return medians, nil
}

// ours measures a command of Petrel, beside the other binary if there is one.
func (b *bench) ours(highestStatus int, args ...string) (measurement, error) {
	medians, err := measure(patience, highestStatus, b.binaries, args)
	if err != nil {
		return measurement{}, err
	}
	m := medians[0]
	if len(medians) > 1 {
		if m.base = medians[1].wall; m.base > time.Second && m.wall > m.base*6/5 {
			b.slower = append(b.slower, fmt.Sprintf("petrel %s: %s", strings.Join(args, " "), m.time()))
		}
	}
	return m, nil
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

// peer measures a program that may be missing. A comparison of two binaries leaves it out.
func (b *bench) peer(limit time.Duration, highestStatus int, program string, args ...string) (measurement, error) {
	if _, err := exec.LookPath(program); err != nil || b.compares() {
		return measurement{}, nil
	}
	medians, err := measure(limit, highestStatus, []string{program}, args)
	if err != nil {
		return measurement{}, err
	}
	return medians[0], nil
}

// patience is the time that any run is given.
const patience = 20 * time.Minute

func (m measurement) time() string {
	switch {
	case m.wall == 0:
		return "–"
	case m.base > 0:
		return fmt.Sprintf("%s / %s = %.2f", measurement{wall: m.wall}.time(), measurement{wall: m.base}.time(), m.wall.Seconds()/m.base.Seconds())
	case m.timedOut:
		return fmt.Sprintf("over %.0f s", m.wall.Seconds())
	case m.wall < time.Second:
		return fmt.Sprintf("%d ms", m.wall.Milliseconds())
	}
	return fmt.Sprintf("%.2f s", m.wall.Seconds())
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
	m, err := b.ours(exitUnknown, append(args, "--format", "json")...)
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
