package wsdl

import (
	"github.com/petrel/petrel/internal/lint"
	"github.com/petrel/petrel/petri"
)

// A Slip is a departure from the grammar of WSDL, or of BPEL's extensions to it.
type Slip struct {
	Position petri.Position
	Text     string
	// Fatal marks a misspelling or repetition, which would change what is defined.
	Fatal bool
}

// vocabulary has the abstract part of WSDL, which is what a process depends on.
// The portType of a role is 1.1's, and the query attribute too.
var vocabulary = lint.Vocabulary{
	"definitions": "name targetNamespace | documentation import types message portType binding service partnerLinkType property propertyAlias",
	"message":     "name | documentation part",
	"part":        "name element type | documentation",
	"portType":    "name | documentation operation",
	"operation":   "name parameterOrder | documentation input? output? fault",
	"input":       "name message | documentation",
	"output":      "name message | documentation",
	"fault":       "name message | documentation",

	"partnerLinkType": "name | documentation role",
	"role":            "name portType | documentation portType?",
	"property":        "name type element | documentation",
	"propertyAlias":   "propertyName messageType part type element query | documentation query?",
}

func (d *Definitions) checkVocabulary(s Source) {
	for _, stray := range vocabulary.Check(s.XML) {
		d.Slips = append(d.Slips, Slip{s.Document.Position(stray.At), stray.Text, stray.Fatal})
	}
}

// checkNames reports the parts or roles that share a name, of which only the first could be used.
func (d *Definitions) checkNames(s Source, child string) {
	seen := map[string]bool{}
	for _, c := range s.children(child) {
		name := c.attr("name")
		if seen[name] {
			d.Slips = append(d.Slips, Slip{c.Position(), "<" + s.XML.Tag + "> already has a " + child + " of this name; rename or remove one", true})
		}
		seen[name] = name != ""
	}
}
