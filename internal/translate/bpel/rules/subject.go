package rules

import (
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/petrel/petrel/internal/lint"
	"github.com/petrel/petrel/internal/translate/bpel"
	"github.com/petrel/petrel/petri"
)

type reporter = lint.Reporter

// A subject is a process, with what several rules need to know of it.
type subject struct {
	*bpel.Process
}

func at(n bpel.Node) petri.Position { return n.Element.Position }
func line(n bpel.Node) int          { return n.Element.Position.Line }
func label(a bpel.Activity) string  { return a.Base().Element.String() }

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// list quotes the names of the first few items.
func list[T any](items []T, name func(T) string) string {
	const most = 8
	if len(items) == 0 {
		return "none"
	}
	var names []string
	for _, item := range items[:min(most, len(items))] {
		names = append(names, strconv.Quote(name(item)))
	}
	if len(items) > most {
		names = append(names, fmt.Sprintf("and %d more", len(items)-most))
	}
	return strings.Join(names, ", ")
}

func filter[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// repeats yields each item whose key an earlier one has, with the first such one.
func repeats[T any, K comparable](items []T, key func(T) K) iter.Seq2[T, T] {
	return func(yield func(again, first T) bool) {
		seen := map[K]T{}
		for _, item := range items {
			if first, repeated := seen[key(item)]; !repeated {
				seen[key(item)] = item
			} else if !yield(item, first) {
				return
			}
		}
	}
}
