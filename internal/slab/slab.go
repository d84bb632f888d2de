// Package slab makes many small values in few allocations. It suits the parts
// of a tree or net, which live equally long: one that is in use keeps its
// neighbours from being collected.
package slab

// The values in a block. Blocks double, so that small inputs waste little.
const (
	firstBlock = 8
	lastBlock  = 512
)

// A Slab hands out values of one type. The zero value is ready to use.
type Slab[T any] struct {
	free  []T
	block int
}

// Make returns an empty slice with room for n values. Appending more moves it
// out of the slab.
func (s *Slab[T]) Make(n int) []T {
	if n > len(s.free) {
		if s.block = min(max(2*s.block, firstBlock), lastBlock); n > s.block/2 {
			return make([]T, 0, n)
		}
		s.free = make([]T, s.block)
	}
	made := s.free[:0:n]
	s.free = s.free[n:]
	return made
}

// New returns a pointer to a copy of value.
func (s *Slab[T]) New(value T) *T { return &append(s.Make(1), value)[0] }

// Clone returns a copy of values, which is nil if there are none.
func (s *Slab[T]) Clone(values []T) []T {
	if len(values) == 0 {
		return nil
	}
	return append(s.Make(len(values)), values...)
}

// Append is the built-in append for lists that mostly stay short.
func (s *Slab[T]) Append(list []T, values ...T) []T {
	if need := len(list) + len(values); need > cap(list) {
		list = append(s.Make(max(need, 2*len(list))), list...)
	}
	return append(list, values...)
}
