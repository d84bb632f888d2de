package bpel

import (
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/petri"
)

// An Unknown is an attribute or element that the tree does not reflect, and that
// may change what its owner does: a vendor's, or a slip whose meaning is not
// plain. What only concerns layout or deployment is none.
type Unknown struct {
	// What names it in a sentence, such as "the attribute xvar:id".
	What     string
	Position petri.Position
	// Owner is the XML of the nearest activity, variable, partner link or
	// correlation set that has or contains it, or else of the process.
	Owner *etree.Element
}

// UnknownOf returns the first unknown that n owns, or nil.
func (p *Process) UnknownOf(n Node) *Unknown {
	if i := slices.IndexFunc(p.Unknowns, func(u Unknown) bool { return u.Owner == n.XML }); i >= 0 {
		return &p.Unknowns[i]
	}
	return nil
}

// unknown records what, which is e or an attribute of it, for the owner at or above from.
func (r *reader) unknown(e, from *etree.Element, what string) {
	owns := func(tag string) bool {
		return isStandardActivity(tag) || tag == "variable" || tag == "partnerLink" || tag == "correlationSet"
	}
	for from != r.Document.Root && !(r.own(from) && owns(from.Tag)) {
		from = from.Parent()
	}
	r.Unknowns = append(r.Unknowns, Unknown{what, r.Document.Position(e), from})
}

// unmodelled is unknown for what no slip tells the user of.
func (r *reader) unmodelled(e, from *etree.Element, what string) {
	r.unknown(e, from, what)
	r.abstract(nil, "%s at line %d is not modelled", what, r.Document.Position(e).Line)
}

// reflects reports whether the tree has e, or some of its content.
func (r *reader) reflects(e *etree.Element) bool {
	return r.reflected[e] || slices.ContainsFunc(e.ChildElements(), r.reflects)
}

// descriptiveSpaces are parts of the namespaces that hold only layout, ids, labels, monitoring or retries.
var descriptiveSpaces = strings.Fields(`
	www.w3.org/2001/XMLSchema-instance www.w3.org/XML/1998/namespace www.omg.org/spec/BPMN/20100524/DI
	oasis-200401-wss-wssecurity-utility schemas.xmlsoap.org/ws/2002/07/utility www.intalio.com/bpms
	schemas.oracle.com/bpel/extension/partnerlink schemas.oracle.com/bpel/extension/workflow
	www.activebpel.org/2009/02/bpel/extension/ignorable wso2.org/bps/monitoring/ ode.apache.org/activityRecovery
	HPI_IAAS:bpel-extensions:namedPickBranch www.sun.com/wsbpel/2.0/process/executable/SUNExtension/Editor
	www.sun.com/wsbpel/2.0/process/executable/SUNExtension/Trace`)

func isDescriptive(space string) bool {
	return slices.ContainsFunc(descriptiveSpaces, func(part string) bool { return strings.Contains(space, part) })
}

// checkVendorAttributes records those of e that are not known to be harmless.
func (r *reader) checkVendorAttributes(e *etree.Element) {
	for _, a := range e.Attr {
		if a.Space == "" || a.Space == "xmlns" {
			continue
		}
		space, _ := xmltree.Namespace(e, a.Space)
		// The tree reflects skipCondition. The other two concern the audit trail, and the standard's sample extension is a label.
		known := space == oracleNamespace && slices.Contains([]string{"skipCondition", "invokeAsDetail", "name"}, a.Key)
		if !known && a.Key != "uniqueUserFriendlyName" && !isDescriptive(space) {
			r.unmodelled(e, e, "the vendor attribute "+a.FullKey())
		}
	}
}

// checkContent records the elements in an expression, a from-spec or a to-spec that are neither text nor a value.
func (r *reader) checkContent(e *etree.Element) {
	if r.literals[e] || e.Tag == "partner" || strings.HasPrefix(e.Tag, "extension") {
		return
	}
	for child := range e.ChildElementsSeq() {
		switch spec := e.Tag == "from" || e.Tag == "to"; {
		case isAnnotation(child):
		case spec && r.own(child) && (child.Tag == "query" || child.Tag == "literal") && child == r.child(e, child.Tag):
			r.checkVendorAttributes(child)
		default:
			r.unmodelled(child, e, "the element "+child.FullTag())
		}
	}
}
