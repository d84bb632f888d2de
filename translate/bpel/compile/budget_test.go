package compile_test

import (
	"context"
	"testing"

	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/patterns"
	"github.com/petrel/petrel/translate/bpel/bpeltest"
	"github.com/petrel/petrel/translate/bpel/compile"
)

// Wherever the budget cuts a translation, the result is its error and never a part of a net.
func TestTranslationKeepsToItsBudget(t *testing.T) {
	p := read(t, bpeltest.Large(1, bpeltest.Shape{Activities: 2000}))
	whole, err := compile.Process(p, patterns.Options{})
	if err != nil {
		t.Fatal(err)
	}
	cut := 0
	for memory := int64(1 << 16); err != nil || cut == 0; memory += memory / 2 {
		var program *compile.Program
		program, err = compile.Process(p, patterns.Options{Budget: budget.New(t.Context(), budget.Limits{Memory: memory})})
		if budget.IsExceeded(err, budget.Memory) {
			cut++
		} else if err != nil || cut == 0 || program.Model.Net.NumTransitions() != whole.Model.Net.NumTransitions() {
			t.Fatalf("with %d bytes, after %d refusals: %v", memory, cut, err)
		}
	}
	expired, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	if _, err := compile.Process(p, patterns.Options{Budget: budget.New(expired, budget.Limits{})}); !budget.IsExceeded(err, budget.Time) {
		t.Errorf("without time: %v", err)
	}
}
