//go:build unix

package engine

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"testing"
)

// stubborn starts a descendant that ignores SIGTERM. The output ends only when both have ended.
func stubborn() Command { return Command{"sh", "-c", `(trap '' TERM; echo up; exec sleep 600) & wait`} }

// awaitEnd reads that the descendant is up, calls end, and waits for the output to end.
func awaitEnd(t *testing.T, launch func(output *os.File) (end func())) {
	t.Helper()
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	end := launch(w)
	w.Close()
	output := bufio.NewReader(r)
	line, err := output.ReadString('\n')
	if end(); line != "up\n" {
		t.Fatalf("read %q, %v", line, err)
	}
	if rest, err := io.ReadAll(output); err != nil || len(rest) > 0 {
		t.Errorf("read %q, %v", rest, err)
	}
}

func TestStopEndsDescendants(t *testing.T) {
	awaitEnd(t, func(output *os.File) func() {
		p, err := new(File).Launch(stubborn(), nil, output, nil)
		if err != nil {
			t.Fatal(err)
		}
		return p.Stop
	})
}

func TestNothingOutlivesAKilledRunner(t *testing.T) {
	if os.Getenv("PETREL_TEST_RUNNER") != "" {
		p, err := new(File).Launch(stubborn(), nil, os.Stdout, nil)
		if err != nil {
			t.Fatal(err)
		}
		<-p.Done()
		p.Stop()
		return
	}
	awaitEnd(t, func(output *os.File) func() {
		runner := exec.Command(os.Args[0], "-test.run", "^TestNothingOutlivesAKilledRunner$")
		runner.Env, runner.Stdout = append(os.Environ(), "PETREL_TEST_RUNNER=1"), output
		if err := runner.Start(); err != nil {
			t.Fatal(err)
		}
		return func() {
			_ = runner.Process.Kill()
			_ = runner.Wait()
		}
	})
}
