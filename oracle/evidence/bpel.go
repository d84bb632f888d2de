package evidence

import (
	"context"

	"github.com/petrel/petrel/oracle"
)

func replayBPEL(context.Context, *oracle.Oracle, Violation) Replay {
	return Replay{Doubt: errNoCase.Error()}
}
