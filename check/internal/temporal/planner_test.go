package temporal_test

import (
	"github.com/petrel/petrel/check/internal/plan"
	"github.com/petrel/petrel/check/internal/temporal"
)

func init() { temporal.Decide = plan.All }
