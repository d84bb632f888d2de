package bpeldata

import (
	"strings"

	"github.com/dgraph-io/ristretto/v2"

	"github.com/petrel/petrel/internal/xml/xpath"
)

// A Cache remembers transforms and validations of large values, which recur
// across interleavings and cases. It may forget anything at any time, and no
// result depends on it. It is safe for concurrent use, and nil remembers nothing.
type Cache struct {
	results *ristretto.Cache[string, memo]
}

type memo struct {
	value xpath.Value
	err   error
}

// cacheBytes bounds the inputs whose results are kept, as a measure of those.
const cacheBytes = 16 << 20

// NewCache returns an empty cache, which must be closed.
func NewCache() (*Cache, error) {
	results, err := ristretto.NewCache(&ristretto.Config[string, memo]{NumCounters: 1 << 14, MaxCost: cacheBytes, BufferItems: 64})
	return &Cache{results}, err
}

// Close stops the cache's goroutines.
func (c *Cache) Close() { c.results.Close() }

// remember returns what compute gives, which the key must determine.
func (c *Cache) remember(compute func() memo, key ...string) memo {
	if c == nil {
		return compute()
	}
	joined := strings.Join(key, "\x00")
	result, found := c.results.Get(joined)
	if !found {
		result = compute()
		c.results.Set(joined, result, int64(len(joined)))
	}
	return result
}
