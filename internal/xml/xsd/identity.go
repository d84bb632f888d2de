package xsd

import (
	"encoding/xml"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/dataerr"
	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/internal/xml/xpath"
)

// identities is what a validation has to remember for the rules that span a
// document: key, keyref and unique (section 3.11), and ID and IDREF (section 3.15.5).
type identities struct {
	// values holds the typed value of each attribute and element that has one.
	values map[xpath.Node]value
	// defaulted holds the elements whose type would supply a missing attribute.
	defaulted map[*etree.Element]bool
	// tables lists the keys and unique values found so far, inner elements first.
	tables []keyTable
	names  []identifier
}

type keyTable struct {
	name xml.Name
	keys map[string]bool
}

// An identifier is a value of type ID, or of IDREF if it refers.
type identifier struct {
	name   string
	refers bool
}

func (ids *identities) checkNames(root *etree.Element) error {
	defined := map[string]bool{}
	for _, id := range ids.names {
		if !id.refers && defined[id.name] {
			return invalid(root, "the ID %.60q occurs twice", id.name)
		}
		defined[id.name] = defined[id.name] || !id.refers
	}
	for _, id := range ids.names {
		if !defined[id.name] {
			return invalid(root, "nothing has the ID %.60q", id.name)
		}
	}
	return nil
}

// constraints checks the identity constraints of e's declaration. The tables
// from index inner on are those of e's descendants.
func (v *validator) constraints(e *etree.Element, declaration node, inner int) error {
	below := v.tables[inner:]
	own := len(v.tables)
	for _, kinds := range [][]string{{"key", "unique"}, {"keyref"}} {
		for _, c := range declaration.children() {
			if !slices.Contains(kinds, c.tag()) {
				continue
			}
			keys, err := v.keys(e, c)
			if err == nil && c.tag() == "keyref" {
				err = checkReferences(e, c, keys, v.tables[own:], below)
			} else if err == nil {
				err = v.addTable(e, c, keys)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (v *validator) addTable(e *etree.Element, c node, keys []string) error {
	table := keyTable{xml.Name{Space: c.schema.target, Local: c.attr("name")}, map[string]bool{}}
	for _, key := range keys {
		if table.keys[key] {
			return invalid(e, "two elements have the same value for the %s %s", c.tag(), c.attr("name"))
		}
		table.keys[key] = true
	}
	v.tables = append(v.tables, table)
	return nil
}

// checkReferences accepts a key of the element itself, or of exactly one descendant.
func checkReferences(e *etree.Element, c node, keys []string, own, below []keyTable) error {
	count := func(tables []keyTable) map[string]int {
		counts, referred := map[string]int{}, c.qname(c.attr("refer"))
		for _, table := range tables {
			if table.name == referred {
				for key := range table.keys {
					counts[key]++
				}
			}
		}
		return counts
	}
	here, inside := count(own), count(below)
	if slices.ContainsFunc(keys, func(key string) bool { return here[key] == 0 && inside[key] != 1 }) {
		return invalid(e, "the keyref %s has a value that no %s has", c.attr("name"), c.attr("refer"))
	}
	return nil
}

// keys returns a text for the fields of each selected element that has them all.
func (v *validator) keys(e *etree.Element, c node) ([]string, error) {
	paths := c.children()
	if len(paths) < 2 || paths[0].tag() != "selector" {
		return nil, c.malformed("<%s> needs a selector and a field", c.tag())
	}
	selected, err := v.selected(paths[0], xpath.NodeOf(e))
	if err != nil {
		return nil, err
	}
	var keys []string
	for _, n := range selected {
		var fields []string
		for _, field := range paths[1:] {
			found, err := v.selected(field, n)
			switch {
			case err != nil:
				return nil, err
			case len(found) == 0 && v.defaulted[n.Element]:
				return nil, field.unsupported("a field that an attribute's default may fill")
			case len(found) > 1 || len(found) == 0 && c.tag() == "key":
				return nil, invalid(n.Element, "the field %s of the %s %s selects %d nodes", field.attr("xpath"), c.tag(), c.attr("name"), len(found))
			case len(found) == 0:
				continue
			}
			typed, known := v.values[found[0]]
			if !known {
				return nil, field.unsupported("a field that is nil, left to its default, or not of a simple type")
			}
			fields = append(fields, typed.primitive+" "+typed.key)
		}
		if len(fields) == len(paths)-1 {
			keys = append(keys, strings.Join(fields, "\x00"))
		}
	}
	return keys, nil
}

func (v *validator) selected(path node, from xpath.Node) (xpath.NodeSet, error) {
	var nodes xpath.NodeSet
	expr, err := xpath.Parse(path.attr("xpath"))
	if err == nil {
		nodes, err = expr.Select(&xpath.Env{Node: from, Namespaces: xmltree.Namespaces(path.e), Work: &v.work})
	}
	if err != nil && !dataerr.IsUnsupported(err) {
		return nil, path.malformed("in <%s>: %v", path.tag(), err)
	}
	return nodes, dataerr.At(path.position(), err)
}
