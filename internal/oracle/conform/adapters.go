// Package conform runs suites on real engines, with the oracle as the judge.
package conform

import "github.com/petrel/petrel/internal/oracle/conform/engine"

// Adapters returns those that an engine file can name.
func Adapters() []engine.Adapter {
	return []engine.Adapter{
		// One line for each adapter.
	}
}
