package conform

import (
	"github.com/petrel/petrel/internal/oracle/conform/command"
	"github.com/petrel/petrel/internal/oracle/conform/engine"
	"github.com/petrel/petrel/internal/oracle/conform/ode"
	"github.com/petrel/petrel/internal/oracle/conform/rest"
)

// Adapters returns those that an engine file can name.
func Adapters() []engine.Adapter {
	return []engine.Adapter{
		ode.Adapter(),
		rest.Camunda(),
		rest.Flowable(),
		command.Adapter(),
	}
}
