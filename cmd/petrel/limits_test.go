package main

import (
	"context"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/sourcegraph/conc"
	"github.com/spf13/cobra"

	"github.com/petrel/petrel/internal/report"
	"github.com/petrel/petrel/translate"
)

// runBatch works on the files "bad" and "good", and returns the text and the exit status.
func runBatch(t *testing.T, ctx context.Context, bad func() error) (string, int) {
	var out strings.Builder
	a := &app{stdout: &out, stderr: io.Discard}
	b := a.newBatch(new(cobra.Command), "file")
	b.threads = 1
	jobs := fileJobs([]translate.Input{{Path: "bad"}, {Path: "good"}}, func(_ context.Context, path string, _ share) (report.Result, error) {
		if path == "bad" {
			return nil, bad()
		}
		return &report.States{File: path, Complete: true}, nil
	})
	if err := b.run(ctx, jobs); err != nil {
		t.Fatal(err)
	}
	return out.String(), a.status.ExitCode()
}

func TestAPanicInAGoroutineFailsOnlyItsFile(t *testing.T) {
	got, status := runBatch(t, t.Context(), func() error {
		var group conc.WaitGroup
		group.Go(func() { panic("oops") })
		group.Wait()
		return nil
	})
	if !strings.HasPrefix(got, "bad: error: internal error, please report it: oops\ngood: 0 states") || status != 2 {
		t.Errorf("exit status %d after\n%s", status, got)
	}
}

func TestAContextsErrorBecomesAReason(t *testing.T) {
	for _, err := range []error{context.DeadlineExceeded, context.Canceled} {
		got, status := runBatch(t, t.Context(), func() error { return fmt.Errorf("reading: %w", err) })
		if !strings.HasPrefix(got, "bad: unknown: the ") || strings.Contains(got, "context") || status != 3 {
			t.Errorf("exit status %d after\n%s", status, got)
		}
	}
}

func TestWorkThatIgnoresAnInterruptIsLeftBehind(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	got, status := runBatch(t, ctx, func() error {
		interrupt()
		<-t.Context().Done()
		return nil
	})
	if strings.Count(got, "unknown: the run was interrupted") != 2 || status != 3 {
		t.Errorf("exit status %d after\n%s", status, got)
	}
}
