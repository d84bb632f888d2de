package oracle_test

import (
	"context"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/petrel/petrel/oracle"
)

// inMemory returns the suite of version 1 and its process, with activities added to that.
func inMemory(t *testing.T, activities string) fstest.MapFS {
	t.Helper()
	entries, err := os.ReadDir("testdata")
	if err != nil {
		t.Fatal(err)
	}
	fsys := fstest.MapFS{}
	for _, e := range entries {
		text, err := os.ReadFile("testdata/" + e.Name())
		if err != nil {
			t.Fatal(err)
		}
		fsys["memory/"+e.Name()] = &fstest.MapFile{Data: []byte(strings.Replace(string(text), "<reply", activities+"<reply", 1))}
	}
	return fsys
}

func TestSuitesAreReadFromAFileSystem(t *testing.T) {
	results, err := oracle.Judge(t.Context(), "memory/version1.json", oracle.Options{FS: inMemory(t, "")})
	if err != nil || len(results) == 0 {
		t.Fatal(results, err)
	}
	for _, r := range results {
		if !strings.HasPrefix(r.Case, string(r.Verdict)) {
			t.Errorf("%q is %s: %s", r.Case, r.Verdict, r.Reason)
		}
	}
}

func TestLimitsHoldInEveryPhase(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	expired, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	const branches = `<forEach counterName="i" parallel="yes"><startCounterValue>1</startCounterValue><finalCounterValue>500</finalCounterValue><scope><empty/></scope></forEach>`
	for _, c := range []struct {
		ctx              context.Context
		activities, want string
	}{
		{cancelled, "", "interrupted"},
		{expired, "", "the time limit was reached"},
		{t.Context(), strings.Repeat("<empty/>", 50_000), "the memory limit of 1.0 MiB was reached"},
		{t.Context(), branches, "while the net was being built"},
	} {
		results, err := oracle.Judge(c.ctx, "memory/version1.json", oracle.Options{FS: inMemory(t, c.activities), MaxMemory: 1 << 20})
		if err != nil || results[0].Verdict != oracle.Unknown || !strings.Contains(results[0].Reason, c.want) {
			t.Errorf("got %+v and %v, want unknown with %q", results, err, c.want)
		}
	}
}
