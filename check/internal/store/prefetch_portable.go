//go:build !(amd64 || arm64) || purego

package store

import "sync/atomic"

// prefetch loads the slots. The loads do not depend on each other, so their
// cache misses overlap, and being atomic they are not optimised away.
func prefetch(slots *[burst]*uint64) {
	for _, slot := range slots {
		if slot != nil {
			atomic.LoadUint64(slot)
		}
	}
}
