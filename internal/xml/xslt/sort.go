package xslt

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/dataerr"
	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/internal/xml/xpath"
)

type sortKey struct {
	selected            *expression
	numeric, descending bool
}

// sorted compiles a selection together with the xsl:sort children of e.
func (c *compiler) sorted(e *etree.Element, text string) func(frame) (xpath.NodeSet, error) {
	selected := c.selection(e, text)
	var keys []sortKey
	for _, s := range xmltree.Children(e, Namespace, "sort") {
		dataType, order := cmp.Or(xmltree.Attr(s, "data-type"), "text"), cmp.Or(xmltree.Attr(s, "order"), "ascending")
		if dataType != "text" && dataType != "number" || order != "ascending" && order != "descending" {
			c.unsupported(s, "sorting with data-type=%q and order=%q", dataType, order)
		}
		keys = append(keys, sortKey{c.expression(s, attribute(s, "select", ".")), dataType == "number", order == "descending"})
	}
	return func(f frame) (xpath.NodeSet, error) {
		nodes, err := selected.nodes(f)
		if err != nil || keys == nil {
			return nodes, err
		}
		return sortNodes(f, nodes, keys)
	}
}

func sortNodes(f frame, nodes xpath.NodeSet, keys []sortKey) (xpath.NodeSet, error) {
	values := map[xpath.Node][]xpath.String{}
	for _, key := range keys {
		err := f.each(nodes, func(f frame) error {
			v, err := key.selected.eval(f)
			if err == nil {
				text := v.String()
				values[f.node], err = append(values[f.node], xpath.String(text)), f.charge(text)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	var err error
	return slices.SortedStableFunc(slices.Values(nodes), func(a, b xpath.Node) int {
		for i, key := range keys {
			x, y := values[a][i], values[b][i]
			if key.descending {
				x, y = y, x
			}
			order := cmp.Compare(x, y)
			if key.numeric {
				order = cmp.Compare(x.Number(), y.Number())
			} else if order != 0 && !collatesAlike(string(x), string(y)) {
				err = dataerr.Unsupportedf("sorting %.40q and %.40q, whose order depends on the collation", x, y)
			}
			if order != 0 {
				return order
			}
		}
		return 0
	}), err
}

// collatesAlike reports whether a dictionary orders two texts as their code points do.
func collatesAlike(x, y string) bool {
	letters := func(s string) string {
		return strings.Map(func(r rune) rune {
			if unicode.IsLetter(r) || unicode.IsDigit(r) {
				return unicode.ToLower(r)
			}
			return -1
		}, s)
	}
	return !strings.ContainsFunc(x+y, func(r rune) bool { return r > unicode.MaxASCII }) && cmp.Compare(letters(x), letters(y)) == cmp.Compare(x, y)
}
