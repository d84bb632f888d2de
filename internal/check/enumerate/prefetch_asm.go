//go:build (amd64 || arm64) && !purego

package enumerate

// prefetch starts to load the slots into the cache, and does not wait for them.
//
//go:noescape
func prefetch(slots *[burst]*uint64)
