package compile_test

import (
	"io/fs"
	"path/filepath"
	"testing"

	"github.com/petrel/petrel/check"
	"github.com/petrel/petrel/internal/testenv"
	"github.com/petrel/petrel/patterns"
	"github.com/petrel/petrel/petri"
	nets "github.com/petrel/petrel/translate"
	"github.com/petrel/petrel/translate/bpel/bpeltest"
)

func verdicts(t *testing.T, model *petri.Model, properties ...check.Property) []check.Result {
	t.Helper()
	if properties == nil {
		properties = check.Defaults(model)
	}
	results, err := check.Properties(t.Context(), model, properties, check.Options{MaxStates: 500_000})
	if err != nil {
		t.Fatal(err)
	}
	return results
}

func processesIn(t *testing.T, dirs ...string) (paths []string) {
	for _, dir := range dirs {
		err := filepath.WalkDir(testenv.Corpus(t, dir), func(path string, _ fs.DirEntry, err error) error {
			if filepath.Ext(path) == ".bpel" {
				paths = append(paths, path)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return paths
}

func TestBetsyProcessesTerminate(t *testing.T) {
	paths := processesIn(t, "betsy/bpel/basic", "betsy/bpel/scopes", "betsy/bpel/structured", "betsy/bpel/cfpatterns")
	if len(paths) < 215 {
		t.Fatalf("found %d processes", len(paths))
	}
	for _, path := range paths {
		for _, faults := range []nets.Faults{nets.NoFaults, nets.DeclaredFaults} {
			model, err := nets.File(path, nets.Options{Faults: faults})
			if err != nil {
				t.Fatal(err)
			}
			// This one counts up from 1 until it equals its input, which may be 0.
			endless := filepath.Base(path) == "RepeatUntilEquality.bpel"
			if result := verdicts(t, model, check.Terminates)[0]; result.Verdict == check.Unknown || (result.Verdict == check.Violated) != endless {
				t.Errorf("%s with faults %s: %v %s", path, faults, result.Verdict, result.Reason)
			}
		}
	}
}

func TestWildProcessesAreDecided(t *testing.T) {
	const allowedMisses = 5
	var misses []string
	paths := processesIn(t, "wild-bpel")
	for _, path := range paths {
		model, err := nets.File(path, nets.Options{})
		if err != nil {
			misses = append(misses, err.Error())
			continue
		}
		for _, result := range verdicts(t, model) {
			if result.Verdict == check.Unknown {
				misses = append(misses, path+": "+result.Reason)
			}
		}
	}
	if len(paths) < 200 || len(misses) > allowedMisses {
		t.Errorf("of %d processes, these are not decided: %q", len(paths), misses)
	}
}

func TestPurchaseOrderNeedsFewerStatesThanInThePaper(t *testing.T) {
	model, err := nets.File(testenv.Path(t, "examples/purchase-order/purchase-order.bpel"), nets.Options{Faults: nets.AllFaults})
	if err != nil {
		t.Fatal(err)
	}
	if result := verdicts(t, model, check.Terminates)[0]; result.Verdict != check.Holds || result.States > 1286 {
		t.Errorf("%v after %d states", result.Verdict, result.States)
	}
}

func TestLargeProcessesAreSoundAndReduceWell(t *testing.T) {
	for _, shape := range []bpeltest.Shape{{Activities: 1000}, {Activities: 12, Branches: 3, Escapes: 2}} {
		for _, result := range verdicts(t, translate(t, bpeltest.Large(1, shape), patterns.Options{}).Model) {
			if result.Verdict != check.Holds || result.States > 20_000 {
				t.Errorf("%+v: %v after %d states", shape, result.Verdict, result.States)
			}
		}
	}
}
