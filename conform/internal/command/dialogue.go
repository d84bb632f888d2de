package command

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/petrel/petrel/conform/engine"
	"github.com/petrel/petrel/conform/results"
	"github.com/petrel/petrel/internal/dataerr"
)

// A dialogue pairs requests with responses, of which several may be outstanding.
type dialogue struct {
	engine.Env
	process *engine.Process
	input   *os.File
	// ended is closed when no more responses can come, for the reason in cause.
	ended chan struct{}
	cause error

	mu      sync.Mutex
	last    int
	waiting map[int]chan []byte
}

func begin(env engine.Env) (*dialogue, error) {
	childIn, input, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childIn.Close()
	output, childOut, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, input.Close())
	}
	defer childOut.Close()
	process, err := env.File.Launch(env.File.Command, childIn, childOut, env.Log)
	if err != nil {
		return nil, errors.Join(err, input.Close(), output.Close())
	}
	d := &dialogue{Env: env, process: process, input: input, ended: make(chan struct{}), waiting: map[int]chan []byte{}}
	go d.listen(output)
	return d, nil
}

// listen logs the lines that are no responses, as engines print where they like.
func (d *dialogue) listen(output *os.File) {
	defer close(d.ended)
	defer output.Close()
	lines := bufio.NewScanner(output)
	lines.Buffer(nil, engine.MaxBody)
	for lines.Scan() {
		var head struct {
			ID int `json:"id"`
		}
		_ = json.Unmarshal(lines.Bytes(), &head) // no request has the id 0
		d.mu.Lock()
		answered, isResponse := d.waiting[head.ID]
		delete(d.waiting, head.ID)
		d.mu.Unlock()
		if isResponse {
			answered <- bytes.Clone(lines.Bytes())
		} else {
			fmt.Fprintln(d.Log, lines.Text())
		}
	}
	d.cause = cmp.Or(lines.Err(), errors.New("its output has ended"))
}

func (d *dialogue) ask(ctx context.Context, r request) (response, error) {
	answered := make(chan []byte, 1)
	d.mu.Lock()
	d.last++
	r.ID, d.waiting[d.last] = d.last, answered
	d.mu.Unlock()

	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(r); err != nil {
		return response{}, err
	}
	d.record(ctx, results.Tester, results.Engine, r.Op, line.Bytes())
	// A command that reads nothing must not block the caller. If it has gone, ended says so.
	go d.input.Write(line.Bytes())

	select {
	case text := <-answered:
		d.record(ctx, results.Engine, results.Tester, "response to "+r.Op, text)
		return decode(r.Op, text)
	case <-d.ended:
		if len(answered) > 0 {
			return decode(r.Op, <-answered)
		}
		return response{}, fmt.Errorf("%s does not answer %q: %w", d.File.Command[0], r.Op, d.cause)
	case <-ctx.Done():
		return response{}, ctx.Err()
	}
}

func (d *dialogue) record(ctx context.Context, from, to results.Party, head string, line []byte) {
	if !engine.Quiet(ctx) {
		d.Transcript.Add(from, to, head, string(bytes.TrimSpace(line)))
	}
}

// decode is strict, since a misspelt field would pass for an engine that does nothing.
func decode(op string, line []byte) (r response, err error) {
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.DisallowUnknownFields()
	switch err := decoder.Decode(&r); {
	case err != nil:
		return r, fmt.Errorf("the response to %q: %w", op, err)
	case r.Error != "":
		return r, fmt.Errorf("%s: %s", op, r.Error)
	case r.Unsupported != "":
		return r, dataerr.Unsupportedf("%s", r.Unsupported)
	}
	return r, nil
}

func (d *dialogue) Close() error {
	err := d.input.Close()
	d.process.Stop()
	return err
}
