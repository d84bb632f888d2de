package petri

import (
	"slices"
	"strconv"
)

// distinguished returns a copy of names in which each is unique. The first bearer of a name keeps it.
func distinguished(names []string) []string {
	names = slices.Clone(names)
	bearers := make(map[string]int, len(names))
	var repeated []int
	for i, name := range names {
		if bearers[name] > 0 {
			repeated = append(repeated, i)
		}
		bearers[name] = 1
	}
	for _, i := range repeated {
		for base := names[i]; bearers[names[i]] > 0; {
			bearers[base]++
			names[i] = base + "_" + strconv.Itoa(bearers[base])
		}
		bearers[names[i]] = 1
	}
	return names
}
