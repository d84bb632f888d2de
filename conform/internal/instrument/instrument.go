// Package instrument prepares a BPMN model for a real engine. Like the oracle,
// it takes what tasks do from the suite's scripts table, and it leaves the
// control flow as it is.
package instrument

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/conform/engine"
	"github.com/petrel/petrel/internal/dataerr"
	"github.com/petrel/petrel/internal/expr"
	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/oracle/bpmndata"
	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/translate/bpmn"
)

// Options say what an engine needs.
type Options struct {
	// Conditions is the language that goes inside ${...}. If it is empty,
	// expressions stay as they are.
	Conditions expr.Target
	// ScriptFormat is the language of what Script returns, which is the text
	// for the entry of the scripts table with that key.
	ScriptFormat string
	Script       func(key string) (string, error)
	// Process, if not nil, adds a vendor's attributes to a process element.
	Process func(*etree.Element)
}

// A File is a model as it goes to the engine.
type File struct {
	// Name has no folder.
	Name string `json:"name"`
	XML  string `json:"xml"`
}

// Files returns the package's model, and then those that it calls.
func Files(p *engine.Package, options Options) ([]File, error) {
	if p.BPMN == nil {
		return nil, dataerr.Unsupportedf("deploying a model that cannot be read")
	}
	var files []File
	for _, d := range append([]*bpmn.Definitions{p.BPMN}, p.BPMN.Called...) {
		source, err := xmltree.Read(nil, d.File())
		if err != nil {
			return nil, err
		}
		r := rewriter{options, p, d, source}
		if err := r.rewrite(source.Root); err != nil {
			return nil, err
		}
		files = append(files, File{filepath.Base(d.File()), engine.Serialize(source.Root)})
	}
	return files, nil
}

type rewriter struct {
	Options
	*engine.Package
	definitions *bpmn.Definitions
	source      *xmltree.Document
}

func (r rewriter) rewrite(e *etree.Element) error {
	space := xmltree.Name(r.source.Root).Space
	switch e.Tag {
	case "process":
		r.process(e)
	case "task", "scriptTask", "serviceTask", "userTask", "manualTask", "businessRuleTask", "sendTask", "globalScriptTask":
		if err := r.task(e, xmltree.Child(e, space, "script")); err != nil {
			return dataerr.At(r.source.Position(e), err)
		}
	case "conditionExpression", "condition", "loopCondition", "completionCondition", "activationCondition", "loopCardinality":
		r.expression(e)
	case "timeDate", "timeDuration", "timeCycle":
		if text := strings.TrimSpace(xmltree.Text(e)); text != "" && strings.ContainsAny(text[:1], `$#="'`) {
			r.expression(e)
		}
	}
	for _, child := range e.ChildElements() {
		if xmltree.Name(child).Space != space {
			continue
		}
		if err := r.rewrite(child); err != nil {
			return err
		}
	}
	return nil
}

// process marks as executable what the test starts: modellers leave the flag
// unset, and engines then skip the process without a word.
func (r rewriter) process(e *etree.Element) {
	for _, c := range r.Test.Cases {
		for _, step := range c.Steps {
			if step.Kind != suite.Start || r.definitions != r.BPMN {
				continue
			}
			if p, err := bpmndata.Started(r.BPMN, step); err == nil && p.ID == xmltree.Attr(e, "id") {
				e.CreateAttr("isExecutable", "true")
			}
		}
	}
	if r.Process != nil {
		r.Process(e)
	}
}

// task makes a script task of one that the scripts table has an entry for, and
// a task that completes at once of one that would wait for a person or a service.
func (r rewriter) task(e, script *etree.Element) error {
	var text string
	if script != nil {
		text = strings.TrimSpace(xmltree.Text(script))
	}
	key := bpmndata.ScriptKey(r.Suite, text, xmltree.Attr(e, "id"), xmltree.Attr(e, "name"))
	switch sends := e.Tag == "sendTask" && r.isHeard(xmltree.Attr(e, "id")); {
	case sends && key != "":
		return dataerr.Unsupportedf("a send task that both sends a message and has the entry %q in the scripts table", key)
	case sends, key == "" && (text != "" || e.Tag == "globalScriptTask"):
		return nil
	}
	for _, child := range e.ChildElements() {
		if child == script || child.Tag == "rendering" {
			e.RemoveChild(child)
		}
	}
	for _, name := range []string{"implementation", "operationRef", "messageRef", "scriptFormat"} {
		e.RemoveAttr(name)
	}
	if key == "" {
		e.Tag = "task"
		return nil
	}
	if e.Tag == "globalScriptTask" {
		e.CreateAttr("scriptLanguage", r.ScriptFormat)
	} else {
		e.Tag = "scriptTask"
		e.CreateAttr("scriptFormat", r.ScriptFormat)
	}
	text, err := r.Script(key)
	script = e.CreateElement("script")
	script.Space = e.Space
	script.SetText(text)
	return err
}

// isHeard reports whether something in the file takes the message of a send task.
func (r rewriter) isHeard(id string) bool {
	for n := range r.definitions.Nodes() {
		if n.ID != id {
			continue
		}
		heard := slices.ContainsFunc(n.Sends, func(f *bpmn.MessageFlow) bool { return f.Target != nil })
		for _, message := range awaited(r.definitions, bpmn.Message) {
			heard = heard || message != nil && message.Key() == n.Message.Key()
		}
		return heard
	}
	return false
}

// expression leaves to the engine what it takes anyway or what cannot be translated.
func (r rewriter) expression(e *etree.Element) {
	text := strings.TrimSpace(xmltree.Text(e))
	declared := xmltree.Attr(e, "language")
	dialect := expr.Detect(text, cmp.Or(declared, xmltree.Attr(r.source.Root, "expressionLanguage")))
	if r.Conditions == "" || strings.Trim(text, "-0123456789") == "" || dialect == expr.JUEL && r.Conditions == expr.ToJUEL {
		return
	}
	parsed, err := expr.Parse(text, dialect)
	var translated string
	if err == nil {
		translated, err = parsed.Translate(r.Conditions)
	}
	if err != nil {
		if dialect != expr.Java || declared != "" {
			return
		}
		translated = text // as bare text an engine would take it for a constant
	}
	e.RemoveAttr("language")
	e.Child = nil
	e.SetText("${" + translated + "}")
}
