package temporal

import (
	"unsafe"

	"github.com/petrel/petrel/internal/budget"
)

// push appends to a slice at the expense of a meter. If that cannot pay, push
// sets *failure and returns false.
func push[E any](m *budget.Meter, s *[]E, element E, failure *error) bool {
	if err := budget.Reserve(m, s, 1); err != nil {
		*failure = err
		return false
	}
	*s = append(*s, element)
	return true
}

// reserved returns what a slice that grew by [push] has cost.
func reserved[E any](s []E) int64 {
	var element E
	return 2 * int64(cap(s)) * int64(unsafe.Sizeof(element))
}

// cover extends a slice with zero values until it has index i.
func cover[E any](m *budget.Meter, s *[]E, i state, failure *error) bool {
	if missing := int(i) + 1 - len(*s); missing > 0 {
		if err := budget.Reserve(m, s, missing); err != nil {
			*failure = err
			return false
		}
		*s = (*s)[:i+1]
	}
	return true
}
