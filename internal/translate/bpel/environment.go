package bpel

// names is one level of nested declarations of one kind.
type names[T any] struct {
	outer    *names[T]
	declared map[string]*T
}

func (n *names[T]) lookup(name string) *T {
	for ; n != nil; n = n.outer {
		if found := n.declared[name]; found != nil {
			return found
		}
	}
	return nil
}

// An environment is what is visible at some point of a process.
type environment struct {
	variables *names[Variable]
}
