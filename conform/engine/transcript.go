package engine

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/petrel/petrel/conform/results"
	"github.com/petrel/petrel/internal/budget"
)

// Limits on what is read, and on what is kept of one case.
const (
	// MaxBody is the size of the largest HTTP body that is read.
	MaxBody     = 16 << 20
	keptBody    = 8 << 10
	keptEntries = 400
)

// A Transcript records the messages of one case. The zero value is ready to
// use, also concurrently.
type Transcript struct {
	mu       sync.Mutex
	begun    time.Time
	messages []results.Message
}

// Reset starts the record of a new case.
func (t *Transcript) Reset() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.begun, t.messages = time.Now(), nil
}

// Add records a message. The head is one line, such as "POST /path" or "200 OK".
func (t *Transcript) Add(from, to results.Party, head, body string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.messages) == keptEntries { // the end of a case says more than its middle
		t.messages = slices.Delete(t.messages, keptEntries/2, keptEntries/2+1)
	}
	t.messages = append(t.messages, results.Message{
		Millis: time.Since(t.begun).Milliseconds(), From: from, To: to, Head: head, Body: Clip(body, keptBody),
	})
}

// Messages returns what has been recorded since the last reset.
func (t *Transcript) Messages() []results.Message {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.messages)
}

type quietKey struct{}

// Quietly returns a context whose messages are not to be recorded, for polling.
func Quietly(ctx context.Context) context.Context { return context.WithValue(ctx, quietKey{}, true) }

// Quiet reports whether ctx comes from [Quietly].
func Quiet(ctx context.Context) bool { return ctx.Value(quietKey{}) != nil }

// Client returns the client for an [Env]. It records no headers, so no credentials.
func (t *Transcript) Client() *http.Client {
	return &http.Client{
		// A kept connection that the engine has closed would look like a lost answer.
		Transport:     &recorder{t, &http.Transport{DisableKeepAlives: true}},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

type recorder struct {
	transcript *Transcript
	next       http.RoundTripper
}

func (r *recorder) RoundTrip(request *http.Request) (*http.Response, error) {
	record := r.transcript.Add
	if Quiet(request.Context()) {
		record = func(results.Party, results.Party, string, string) {}
	}
	var sent []byte
	if request.GetBody != nil {
		if body, err := request.GetBody(); err == nil {
			sent, _ = io.ReadAll(body) // it is a copy in memory
		}
	}
	record(results.Tester, results.Engine, request.Method+" "+request.URL.RequestURI(), string(sent))
	response, err := r.next.RoundTrip(request)
	if err != nil {
		return nil, cmp.Or(budget.Expired(request.Context()), err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, MaxBody))
	if err != nil {
		return nil, fmt.Errorf("reading the response: %w", cmp.Or(budget.Expired(request.Context()), err))
	}
	record(results.Engine, results.Tester, response.Status, string(body))
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}
