package compile_test

import (
	"testing"

	"github.com/petrel/petrel/check"
	"github.com/petrel/petrel/patterns"
	"github.com/petrel/petrel/translate/bpmn/bpmntest"
)

// BenchmarkCheck times a file from its text to the verdicts on the default properties.
func BenchmarkCheck(b *testing.B) {
	for name, text := range map[string]string{
		"parallel17": bpmntest.Parallel(17), "blocks4000": bpmntest.Blocks(4000), "blocks40000": bpmntest.Blocks(40_000),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				m := translated(b, text, patterns.Options{})
				if _, err := check.Properties(b.Context(), m, check.Defaults(m), check.Options{Threads: 1}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
