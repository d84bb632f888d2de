package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/petrel/petrel/internal/report"
	"github.com/petrel/petrel/translate/source"
)

// A batch works on many inputs in parallel and reports on them in order.
type batch struct {
	*output
	timeout time.Duration
	threads int
	// shard counts from 0.
	shard, shards int
}

// newBatch adds the flags of a batch and its output to cmd. The noun is what
// one result is about, such as "file".
func (a *app) newBatch(cmd *cobra.Command, noun string, formats ...format) *batch {
	b := &batch{output: a.newOutput(cmd, noun, formats...), shards: 1}
	cmd.Flags().DurationVar(&b.timeout, "timeout", 0, "give up on a "+noun+" after this time, such as 30s")
	addCount(cmd, &b.threads, "threads", 0, "work on this many cores (default all)")
	cmd.Flags().Var(&parsedValue{"", "I/N", b.parseShard}, "shard", "take only the I-th of N equal parts of the "+noun+"s, counting from 1")
	return b
}

func (b *batch) parseShard(text string) error {
	first, second, _ := strings.Cut(text, "/")
	i, _ := strconv.Atoi(first)
	n, _ := strconv.Atoi(second)
	if i < 1 || i > n {
		return errors.New("expected I/N with I from 1 to N, such as 2/4")
	}
	b.shard, b.shards = i-1, n
	return nil
}

// A job is the work on one input.
type job struct {
	// name is the file to blame if the job fails.
	name string
	do   func(context.Context, share) (report.Result, error)
}

// A share is what one job may use of the machine.
type share struct {
	threads int
	// jobs is how many run at a time and so divide the memory.
	jobs int
	// progress takes the states and bytes that a search has reached.
	progress func(states, bytes int64)
}

// fileJobs returns a job for each input.
func fileJobs(inputs []source.Input, do func(ctx context.Context, path string, s share) (report.Result, error)) []job {
	jobs := make([]job, len(inputs))
	for i, input := range inputs {
		jobs[i] = job{input.Path, func(ctx context.Context, s share) (report.Result, error) {
			if input.Err != nil {
				return nil, input.Err
			}
			return do(ctx, input.Path, s)
		}}
	}
	return jobs
}

// run does the jobs of this shard, reports their results and sets the exit status.
func (b *batch) run(ctx context.Context, all []job) error {
	if b.timeout < 0 {
		return usagef("--timeout must not be negative")
	}
	var jobs []job
	for i := b.shard; i < len(all); i += b.shards {
		jobs = append(jobs, all[i])
	}
	if err := b.begin(len(jobs)); err != nil {
		return err
	}
	threads := cmp.Or(b.threads, runtime.GOMAXPROCS(0))
	workers := min(threads, len(jobs))
	queue := make(chan int, len(jobs))
	results := make([]chan report.Result, len(jobs))
	for i := range jobs {
		results[i] = make(chan report.Result, 1)
		queue <- i
	}
	close(queue)
	for range workers {
		go func() {
			for i := range queue {
				s := share{threads / workers, workers, func(states, bytes int64) { b.progress.search(i, states, bytes) }}
				results[i] <- b.attempt(ctx, jobs[i], s)
				b.progress.done(i)
			}
		}()
	}
	for _, result := range results {
		b.add(<-result)
	}
	return b.end()
}

// attempt turns every way in which a job can fail into a result, so that one
// bad input never stops the others.
func (b *batch) attempt(ctx context.Context, j job, s share) (result report.Result) {
	defer func() {
		if cause := recover(); cause != nil {
			result = report.NewFailure(j.name, fmt.Errorf("internal error, please report it: %v", cause))
		}
	}()
	ctx, cancel := withTimeout(ctx, b.timeout)
	defer cancel()
	result, err := j.do(ctx, s)
	if err != nil {
		return report.NewFailure(j.name, err)
	}
	return result
}

// withTimeout is [context.WithTimeout], but 0 means no limit.
func withTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	if timeout == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, timeout)
}
