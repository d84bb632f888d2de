//go:build (amd64 || arm64) && !purego

package store

// prefetch starts to load the slots into the cache, and the next line where
// probing is likely to run into it. It does not wait, and nil does no harm.
//
//go:noescape
func prefetch(slots *[burst]*uint64)
