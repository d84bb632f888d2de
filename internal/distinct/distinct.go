// Package distinct drops repetitions from lists whose order matters.
package distinct

import "slices"

// Of returns the first occurrence of each value, in the memory of values.
func Of[T comparable](values []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(values, func(v T) bool {
		repeated := seen[v]
		seen[v] = true
		return repeated
	})
}
