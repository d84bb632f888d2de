package compile_test

import (
	"fmt"
	"testing"

	"github.com/petrel/petrel/patterns"
	"github.com/petrel/petrel/translate/bpel/bpeltest"
)

func BenchmarkTranslate(b *testing.B) {
	for _, activities := range []int{500, 5_000, 50_000} {
		text := bpeltest.Large(1, bpeltest.Shape{Activities: activities})
		b.Run(fmt.Sprint(activities), func(b *testing.B) {
			for b.Loop() {
				translate(b, text, patterns.Options{})
			}
		})
	}
}
