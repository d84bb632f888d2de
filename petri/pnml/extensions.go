package pnml

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/petri"
)

// This file decides on every child element and attribute of a net. What might
// change firing and is not read is refused, since dropping it would change verdicts.

const (
	nodeTags = "page place transition referencePlace referenceTransition arc inputArc outputArc inhibitorArc"
	arcParts = "source target inscription weight type arctype"
)

// parts lists, by element, the children and attributes that are read.
var parts = map[string][]string{
	"pnml":                strings.Fields("net"),
	"net":                 strings.Fields(nodeTags + " type finalmarkings"),
	"page":                strings.Fields(nodeTags + " net"),
	"place":               strings.Fields("initialMarking finalMarking capacity invariant"),
	"transition":          strings.Fields("guard urgent priority rate timed"),
	"referencePlace":      strings.Fields("ref"),
	"referenceTransition": strings.Fields("ref"),
	"arc":                 strings.Fields(arcParts),
	"inputArc":            strings.Fields(arcParts),
	"outputArc":           strings.Fields(arcParts),
	"inhibitorArc":        strings.Fields(arcParts),
}

var (
	// inert lists the parts that have no bearing on firing: names, layout, and
	// declarations and queries, which act only through a part that is refused.
	inert = strings.Fields(`id name graphics label labels description documentation comment version schemaLocation
		arcpath orientation angle x y position positionX positionY nameOffsetX nameOffsetY markingOffsetX markingOffsetY
		displayName invisible token tokenclass tagged stategroup definition infiniteServer
		active player query k-bound feature constant shared-place shared-transition declaration variables`)
	// inertTools keep only layout, hints and simulation data in their <toolspecific>.
	inertTools = []string{"ProM", "WoPeD", "nupn", "org.pnml.tool"}
	// firingWords matches the words by which another tool's part betrays that it changes firing.
	firingWords = regexp.MustCompile(`(?i)inhibit|reset|capacit|guard|priorit|weight|multiplicit|inscription|transport|` +
		`^(read|test|transfer|flush)[-_ ]?(arc)?$|^(arc[-_]?(type|kind)|condition|delay|interval|(initial)?marking|tokens|bound)$`)
)

// extensions names the kind of net that a part belongs to.
var extensions = map[string]string{
	"hlinitialMarking": "a coloured net", "hlinscription": "a coloured net", "condition": "a coloured net",
	"readVariable": "a data net", "writeVariable": "a data net",
	"delay": "a timed net", "transportArc": "a timed net",
}

func (r *reader) refuse(e *etree.Element, class, evidence string) {
	r.fail(e, "this is %s (%s); only place/transition nets are read", class, evidence)
}

// note records, once, something that the net leaves out.
func (r *reader) note(text string) {
	if !r.noted[text] {
		r.noted[text] = true
		r.model.Abstractions = append(r.model.Abstractions, petri.Remark{Text: text})
	}
}

// noteRates records that a stochastic net is read as its underlying net. PIPE
// gives rates to every net, so they cannot be a reason to refuse.
func (r *reader) noteRates() {
	r.note("rates and priorities are ignored: any enabled transition may fire")
}

// screen checks e, which is a key of parts, and all that is below it.
func (r *reader) screen(e *etree.Element) {
	r.screenValues(e)
	allowed := parts[e.Tag]
	var seen uint32 // by index in allowed
	check := func(at *etree.Element, kind, name string) {
		switch i := slices.Index(allowed, name); {
		case i < 0 && !slices.Contains(inert, name):
			r.fail(at, "the %s %q in <%s> is not understood, and may change how the net fires", kind, name, e.Tag)
		case i >= 0 && parts[name] == nil:
			if seen>>i&1 == 1 {
				r.fail(at, "<%s> has %s twice", e.Tag, name)
			}
			seen |= 1 << i
		}
	}
	// This comes first for the better message: a coloured place starts with a <type>.
	for child := range e.ChildElementsSeq() {
		if class := extensions[child.Tag]; class != "" {
			r.refuse(child, class, "it has <"+child.Tag+">")
		}
	}
	for _, a := range e.Attr {
		if a.Space != "xmlns" && a.Space != "xml" && a.Key != "xmlns" {
			check(e, "attribute", a.Key)
		}
	}
	for child := range e.ChildElementsSeq() {
		if child.Tag == "toolspecific" {
			r.screenTool(child)
			continue
		}
		if check(child, "element", child.Tag); parts[child.Tag] != nil {
			r.screen(child)
		}
	}
	if text := xmltree.Collapse(xmltree.Text(e)); text != "" {
		r.fail(e, "the text %.40q in <%s> is not understood", text, e.Tag)
	}
}

// screenValues looks at the parts that are harmless with some values only.
func (r *reader) screenValues(e *etree.Element) {
	switch e.Tag {
	case "net":
		switch kind := path.Base(xmltree.Attr(e, "type")); strings.ToLower(kind) {
		case "symmetricnet", "highlevelnet", "pt-hlpng", "hlcorestructure":
			r.refuse(e, "a coloured net", "its type is "+kind)
		}
	case "transition":
		r.screenTransition(e)
	case "place":
		if age := strings.ReplaceAll(r.value(e, "invariant"), " ", ""); age != "" && age != "<inf" {
			r.refuse(e, "a timed net", "the place has an age invariant")
		}
	case "arc", "inputArc", "outputArc", "inhibitorArc":
		if ages := r.interval(e); ages != "" && ages != "[0,inf)" {
			r.refuse(e, "a timed net", "the arc has the interval "+ages)
		}
	}
}

func (r *reader) screenTransition(e *etree.Element) {
	if guard := r.value(e, "guard"); guard != "" && guard != "true" {
		r.refuse(e, "a data net", "the transition has a guard")
	}
	if urgent := r.value(e, "urgent"); urgent != "" && urgent != "false" {
		r.refuse(e, "a timed net", "the transition is urgent")
	}
	if r.value(e, "rate") != "" || r.value(e, "timed") == "true" {
		r.noteRates()
	}
	// PIPE and TAPAAL give a priority to every transition.
	priority := r.value(e, "priority")
	if r.priority == nil {
		r.priority = &priority
	} else if priority != *r.priority {
		r.refuse(e, "a net with priorities", "this transition has another than the first")
	}
}

// screenTool decides on a <toolspecific>, which the standard lets other tools pass over.
func (r *reader) screenTool(e *etree.Element) {
	switch tool := xmltree.Attr(e, "tool"); {
	case slices.Contains(inertTools, tool):
	case tool == "StochasticPetriNet":
		r.noteRates()
	case firingWord(e) != "":
		r.fail(e, "%.40q in the part for the tool %.40q is not understood, and may change how the net fires", firingWord(e), tool)
	default:
		r.note(fmt.Sprintf("the parts for the tool %.40q are ignored", tool))
	}
}

// firingWord returns the first name or one-word value at or below e that matches firingWords.
func firingWord(e *etree.Element) string {
	words := []string{e.Tag, xmltree.Collapse(xmltree.Text(e))}
	for _, a := range e.Attr {
		words = append(words, a.Key, a.Value)
	}
	for child := range e.ChildElementsSeq() {
		words = append(words, firingWord(child))
	}
	for _, word := range words {
		if !strings.Contains(word, " ") && firingWords.MatchString(word) {
			return word
		}
	}
	return ""
}
