package conform

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/petrel/petrel/conform/engine"
	"github.com/petrel/petrel/internal/input"
	"github.com/petrel/petrel/oracle"
	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/petri"
)

// A fake is an engine that passes the aptitude test, and leaves every other step to a function.
type fake struct {
	perform func(ctx context.Context, p *engine.Package, step *suite.Step) (suite.Observation, error)
	// refuses lists tests by name.
	refuses []string
	inept   bool

	mu           sync.Mutex
	log          io.Writer
	dead         bool
	events       []string
	opens, stops int
	deployed     int
}

func (f *fake) file() *engine.File {
	open := func(env engine.Env) (engine.Engine, error) {
		f.opens++
		f.dead, f.deployed, f.log = false, 0, env.Log
		return f, nil
	}
	return &engine.File{
		Name: "fake", Command: engine.Command{"fake"}, PartnerHost: "127.0.0.1", PartnerListen: loopback,
		Adapter:  engine.Adapter{Name: "fake", Languages: []petri.Language{petri.BPEL, petri.BPMN}, Open: open},
		Timeouts: engine.Timeouts{Start: time.Minute, Answer: 300 * time.Millisecond, Settle: time.Millisecond},
	}
}

func (f *fake) die() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.dead = true
}

func (f *fake) Ready(context.Context) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.dead {
		return errors.New("dead")
	}
	return nil
}

func (f *fake) Close() error {
	f.stops++
	return nil
}

func (f *fake) Deploy(_ context.Context, p *engine.Package) (engine.Deployment, error) {
	fmt.Fprintln(f.log, "deploying", p.Test.Name)
	if p.Test.Name != "aptitude" {
		f.events = append(f.events, p.Test.Name)
	}
	for _, name := range f.refuses {
		if name == p.Test.Name {
			return nil, &engine.Refusal{Reason: "not today"}
		}
	}
	if f.deployed++; f.deployed > 1 {
		return nil, errors.New("the last deployment is still there")
	}
	return fakeDeployment{f, p}, nil
}

type fakeDeployment struct {
	*fake
	p *engine.Package
}

func (d fakeDeployment) Undeploy(context.Context) error {
	d.deployed--
	return nil
}

func (d fakeDeployment) Perform(ctx context.Context, step *suite.Step) (suite.Observation, error) {
	switch {
	case d.p.Test.Name != "aptitude":
		return d.perform(ctx, d.p, step)
	case d.inept:
		return reply("garbage"), nil
	case step.Kind == suite.Observe:
		return history("ran"), nil
	}
	return echo(ctx, d.p, step)
}

func reply(text string) suite.Observation {
	return suite.Observation{Kind: suite.Reply, Parts: []suite.Part{{Name: "text", Text: text}}}
}

func history(trace ...string) suite.Observation {
	return suite.Observation{Kind: suite.History, Trace: trace}
}

func echo(_ context.Context, _ *engine.Package, step *suite.Step) (suite.Observation, error) {
	if step.Kind != suite.Send {
		return suite.Observation{}, nil
	}
	return reply(step.Content[0].Text), nil
}

// always returns an engine whose every step observes the same.
func always(o suite.Observation) *fake {
	return &fake{perform: func(ctx context.Context, _ *engine.Package, _ *suite.Step) (suite.Observation, error) {
		if o.Kind == suite.NoAnswer {
			<-ctx.Done()
			return suite.Observation{}, ctx.Err()
		}
		return o, nil
	}}
}

// workspace returns a folder with the aptitude test's processes and these variants of echo.bpel.
func workspace(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("aptitude")); err != nil {
		t.Fatal(err)
	}
	const answer = `<reply partnerLink="tester" operation="echo" variable="message"/>`
	set := func(text string) string {
		return `<assign><copy><from>'` + text + `'</from><to variable="message" part="text"/></copy></assign>`
	}
	for name, activities := range map[string]string{
		"race":    "<flow>" + set("a") + set("b") + "</flow>" + answer,
		"throw":   `<throw faultName="a:trouble" faultVariable="message"/>`,
		"exit":    "<exit/>",
		"invalid": "<rethrow/>" + answer,
		"dubious": `<forEach counterName="k" parallel="no"><startCounterValue>-1</startCounterValue><finalCounterValue>1</finalCounterValue><scope><empty/></scope></forEach>` + answer,
		"timer":   "<wait><for>'PT0.6S'</for></wait>" + answer,
		"call": `<scope><faultHandlers><catchAll>` + set("failed") + `</catchAll></faultHandlers>` +
			`<invoke partnerLink="helper" operation="echo" inputVariable="message" outputVariable="message"/></scope>` + answer,
	} {
		text, err := os.ReadFile(filepath.Join(dir, "echo.bpel"))
		if err != nil {
			t.Fatal(err)
		}
		write(t, dir, name+".bpel", strings.NewReplacer(answer, activities,
			"</partnerLinks>", `<partnerLink name="helper" partnerLinkType="a:EchoLink" partnerRole="echo"/></partnerLinks>`).Replace(string(text)))
	}
	return dir
}

func write(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

// sends returns a test with one case, which sends x and expects the given.
func sends(name, process, expect string) string {
	return fmt.Sprintf("{name: %s, process: %s.bpel, cases: [{steps: [{send: {operation: echo, value: x}, expect: {%s}}]}]}", name, process, expect)
}

// runAll returns the results up to the first error. It resumes from results.jsonl, if dir has that.
func runAll(ctx context.Context, t *testing.T, dir string, file *engine.File, options Options, tests ...string) ([]*Result, error) {
	t.Helper()
	s, err := suite.Read(nil, write(t, dir, "suite.yaml", "scripts: {LOG: {log: ran}}\ntests: ["+strings.Join(tests, ",\n ")+"]"))
	if err != nil {
		t.Fatal(err)
	}
	r, err := New(s, file, options)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	if path := filepath.Join(dir, "results.jsonl"); input.Regular(nil, path) != nil {
		if err := r.Resume(path); err != nil {
			return nil, err
		}
	}
	var all []*Result
	for _, test := range s.Tests {
		for _, c := range oracle.Cases(test) {
			result, err := r.Case(ctx, test, c)
			if err != nil {
				return all, err
			}
			all = append(all, result)
		}
	}
	return all, nil
}

func mustRun(t *testing.T, dir string, f *fake, options Options, tests ...string) []*Result {
	t.Helper()
	all, err := runAll(t.Context(), t, dir, f.file(), options, tests...)
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range all {
		if r.Err != nil {
			t.Fatal(r.Err)
		}
	}
	if f.opens != f.stops {
		t.Errorf("the engine was started %d times and stopped %d times", f.opens, f.stops)
	}
	return all
}
