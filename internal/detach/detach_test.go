package detach

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/petrel/petrel/internal/budget"
)

func TestWorkThatDoesNotEndIsLeftBehind(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	_, err := Run(budget.New(ctx, budget.Limits{}), func() (int, error) {
		cancel()
		<-t.Context().Done()
		return 1, nil
	})
	if err == nil || !strings.Contains(err.Error(), "interrupted") {
		t.Errorf("got %v", err)
	}
}

func TestAPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if cause := fmt.Sprint(recover()); !strings.Contains(cause, "broken") {
			t.Errorf("recovered %s", cause)
		}
	}()
	_, _ = Run(budget.New(t.Context(), budget.Limits{}), func() (int, error) { panic("broken") })
}
