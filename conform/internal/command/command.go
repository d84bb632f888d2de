// Package command is the adapter for any engine: it talks to a program in lines
// of JSON, and the program drives the engine.
package command

import (
	"context"
	"fmt"
	"slices"

	"github.com/petrel/petrel/conform/engine"
	"github.com/petrel/petrel/conform/internal/instrument"
	"github.com/petrel/petrel/internal/expr"
	"github.com/petrel/petrel/oracle/wire"
	"github.com/petrel/petrel/petri"
)

// Adapter returns the command adapter.
func Adapter() engine.Adapter {
	return engine.Adapter{
		Name:      "command",
		Languages: []petri.Language{petri.BPEL, petri.BPMN},
		Options:   []string{"expressions"},
		Required:  []string{"command"},
		Open:      open,
	}
}

type program struct {
	*dialogue
	expressions expr.Target
}

func open(env engine.Env) (engine.Engine, error) {
	target := expr.Target(env.File.Options["expressions"])
	if !slices.Contains([]expr.Target{"", expr.ToJavaScript, expr.ToJUEL, expr.ToGroovy}, target) {
		return nil, fmt.Errorf("%s: the option expressions is %q, and not javascript, juel or groovy", env.File.Path, target)
	}
	d, err := begin(env)
	if err != nil {
		return nil, err
	}
	return program{d, target}, nil
}

func (p program) Ready(ctx context.Context) error {
	_, err := p.ask(ctx, request{Op: "ready", Version: version})
	return err
}

func (p program) Deploy(ctx context.Context, pack *engine.Package) (engine.Deployment, error) {
	r, describe := request{Op: "deploy", Name: pack.Name}, describeBPEL
	if pack.BPMN != nil {
		describe = p.describeBPMN
	}
	if err := describe(&r, pack); err != nil {
		return nil, err
	}
	answer, err := p.ask(ctx, r)
	switch d := (deployment{p.dialogue, pack}); {
	case err != nil:
		return nil, err
	case answer.Refused != "":
		return nil, &engine.Refusal{Reason: answer.Refused}
	case answer.Settles:
		return settler{d}, nil
	default:
		return d, nil
	}
}

func (p program) describeBPMN(r *request, pack *engine.Package) (err error) {
	r.Language, r.Scripts = petri.BPMN, map[string]script{}
	r.Files, err = instrument.Files(pack, instrument.Options{
		Conditions: p.expressions, Scripts: p.expressions, ScriptFormat: "petrel",
		Script: func(key string, s instrument.Script) string {
			r.Scripts[key] = script{s.Duration.Milliseconds(), s.Set, s.Mark, s.Log, s.Throw}
			return key
		},
	})
	return err
}

func describeBPEL(r *request, pack *engine.Package) error {
	r.Language, r.Partners = petri.BPEL, map[string]string{}
	sources, err := pack.Sources()
	for _, source := range sources {
		if source.Root != nil {
			pack.Partners.Redirect(source.Root)
		}
		r.Files = append(r.Files, instrument.File{Name: source.Name, XML: string(source.Bytes())})
	}
	if pack.BPEL == nil {
		return err
	}
	for _, link := range wire.PartnerLinks(pack.BPEL) {
		if link.PartnerRole != "" {
			r.Partners[link.Name] = pack.Partners.LinkURL(link)
		}
	}
	return err
}
