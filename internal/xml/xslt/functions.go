package xslt

import (
	"encoding/xml"
	"slices"
	"strconv"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/dataerr"
	"github.com/petrel/petrel/internal/xml/xpath"
)

var arities = map[string]int{"current": 0, "key": 2, "generate-id": 1, "format-number": 2}

// checkCall also spells out the default argument of generate-id(), because an
// extension function does not see the context node.
func (c *compiler) checkCall(e *etree.Element, call *xpath.Call) {
	name := call.Name.String()
	if name == "generate-id" && len(call.Args) == 0 {
		call.Args = []xpath.Term{&xpath.Path{Steps: []xpath.Step{{Axis: xpath.Self, Test: xpath.AnyNodeTest}}}}
	}
	switch arity, known := arities[name]; {
	case call.IsCore():
	case !known || name == "format-number" && len(call.Args) == 3:
		c.unsupported(e, "the function %s()", name)
	case arity != len(call.Args):
		c.malformed(e, "%s() has the wrong number of arguments", name)
	}
}

// function supplies those that have an arity above; compilation refused all others.
func (f frame) function(x *expression) func(xml.Name) xpath.Function {
	return func(name xml.Name) xpath.Function {
		switch name.Local {
		case "current":
			return func([]xpath.Value) (xpath.Value, error) { return xpath.NodeSet{f.node}, nil }
		case "format-number":
			return formatNumber
		case "key":
			return func(args []xpath.Value) (xpath.Value, error) { return f.key(x, args[0].String(), args[1]) }
		}
		return f.generateID
	}
}

func (r *run) generateID(args []xpath.Value) (xpath.Value, error) {
	nodes, ok := args[0].(xpath.NodeSet)
	switch {
	case !ok:
		return nil, dataerr.Dynamicf("generate-id() needs a node-set")
	case len(nodes) == 0:
		return xpath.String(""), nil
	case r.ids[nodes[0]] == 0:
		r.ids[nodes[0]] = len(r.ids) + 1
	}
	return xpath.String("id" + strconv.Itoa(r.ids[nodes[0]])), nil
}

// A keyIndex maps each value of a key to places in nodes, which is in document order.
type keyIndex struct {
	nodes  xpath.NodeSet
	places map[string][]int
}

func (r *run) key(x *expression, written string, values xpath.Value) (xpath.Value, error) {
	qname, _ := xpath.ParseQName(written)
	name, err := qname.Expand(x.namespaces)
	if err != nil || r.keys[name] == nil {
		return nil, dataerr.Dynamicf("there is no key %s", written)
	}
	if r.severalTrees {
		return nil, dataerr.Unsupportedf("key() in a transformation that has nodes as parameters")
	}
	index, err := r.index(name)
	if err != nil {
		return nil, err
	}
	var places []int
	for _, text := range xpath.Texts(values) {
		places = append(places, index.places[text]...)
	}
	r.work += len(places)
	slices.Sort(places)
	var found xpath.NodeSet
	for _, i := range slices.Compact(places) {
		found = append(found, index.nodes[i])
	}
	return found, nil
}

func (r *run) index(name xml.Name) (*keyIndex, error) {
	if index, begun := r.indexes[name]; index != nil {
		return index, nil
	} else if begun {
		return nil, dataerr.Dynamicf("the key %s is defined through itself", name.Local)
	}
	r.indexes[name] = nil
	index := &keyIndex{places: map[string][]int{}}
	for n := range r.root.Along(xpath.DescendantOrSelf) {
		index.nodes = slices.AppendSeq(append(index.nodes, n), n.Along(xpath.Attribute))
	}
	for _, k := range r.keys[name] {
		for _, p := range k.match {
			for i, n := range index.nodes {
				var v xpath.Value = xpath.NodeSet{}
				matches, err := p.matches(r, n)
				if matches {
					v, err = k.use.eval(frame{run: r, node: n})
				}
				if err != nil {
					return nil, err
				}
				for _, text := range xpath.Texts(v) {
					index.places[text] = append(index.places[text], i)
				}
			}
		}
	}
	r.indexes[name] = index
	return index, nil
}
