package xslt

import (
	"encoding/xml"
	"slices"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/dataerr"
	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/internal/xml/xpath"
)

// Limits on one transformation. Its steps also count towards [xpath.MaxWork].
const (
	MaxRecursion = 3000     // templates that are active at once
	MaxOutput    = 32 << 20 // bytes, those of variables included
)

// A Result is the outcome of a transformation.
type Result struct {
	// Element is nil if the output method is text, or the result is not one element.
	Element *etree.Element
	// Text is the string-value of the result.
	Text string
}

// Transform applies s to a document that has a copy of source as its only
// child. The parameters set top-level xsl:param elements; others are ignored.
func (s *Stylesheet) Transform(source *etree.Element, parameters map[xml.Name]xpath.Value) (Result, error) {
	r := &run{
		Stylesheet: s, parameters: parameters, root: xpath.NodeOf(newTree()), values: map[xml.Name]xpath.Value{},
		fragments: map[*etree.Element]bool{}, indexes: map[xml.Name]*keyIndex{}, ids: map[xpath.Node]int{},
	}
	for _, v := range parameters {
		_, isNodes := v.(xpath.NodeSet)
		r.severalTrees = r.severalTrees || isNodes
	}
	if err := (frame{run: r, out: r.root.Element}).copyOf(xpath.NodeOf(source)); err != nil {
		return Result{}, err
	}
	if err := r.stripSpace(); err != nil {
		return Result{}, err
	}
	out := newTree()
	if err := (frame{run: r, out: out}).apply(xpath.NodeSet{r.root}, xml.Name{}); err != nil {
		return Result{}, err
	}
	result := Result{Text: xpath.NodeOf(out).String()}
	if elements := out.ChildElements(); !s.textOnly && len(elements) == 1 && isBlank(xmltree.Text(out)) {
		result.Element = elements[0]
		out.RemoveChild(result.Element)
	}
	return result, nil
}

func newTree() *etree.Element { return &etree.NewDocument().Element }

func isBlank(text string) bool { return len(xpath.Fields(text)) == 0 }

// A run is the state of one transformation.
type run struct {
	*Stylesheet
	root         xpath.Node
	parameters   map[xml.Name]xpath.Value
	severalTrees bool
	values       map[xml.Name]xpath.Value // of globals; nil while being computed
	fragments    map[*etree.Element]bool
	indexes      map[xml.Name]*keyIndex
	ids          map[xpath.Node]int
	work, output int
}

// A frame is the context of an instruction.
type frame struct {
	*run
	node           xpath.Node
	position, size int
	locals         *local
	arguments      map[xml.Name]xpath.Value
	out            *etree.Element
	depth          int
}

type local struct {
	name  xml.Name
	value xpath.Value
	outer *local
}

func (f frame) variable(name xml.Name) (v xpath.Value, err error) {
	for l := f.locals; l != nil; l = l.outer {
		if l.name == name {
			return l.value, nil
		}
	}
	if v, begun := f.values[name]; v != nil {
		return v, nil
	} else if begun {
		return nil, dataerr.Dynamicf("$%s is defined through itself", name.Local)
	}
	f.values[name] = nil
	f.values[name], err = f.globals[name].eval(frame{run: f.run, node: f.root, arguments: f.parameters, depth: f.depth})
	return f.values[name], err
}

func (r *run) stripSpace() error {
	for n := range r.root.Along(xpath.Descendant) {
		for _, s := range r.spacing {
			matches, err := s.matches(r, n)
			if err != nil {
				return err
			}
			if !matches {
				continue
			}
			if s.strip && !preservesSpace(n.Element) {
				removeBlankText(n)
			}
			break
		}
	}
	return nil
}

func removeBlankText(n xpath.Node) {
	for _, child := range slices.Backward(slices.Collect(n.Along(xpath.Child))) {
		if child.Kind == xpath.TextNode && isBlank(child.String()) {
			n.Element.RemoveChildAt(child.Index) // copying left each text in one piece
		}
	}
}

func preservesSpace(e *etree.Element) bool {
	for ; e != nil; e = e.Parent() {
		if a := e.SelectAttr("xml:space"); a != nil {
			return a.Value == "preserve"
		}
	}
	return false
}

// each runs body with each node in turn as the current one.
func (f frame) each(nodes xpath.NodeSet, body instruction) error {
	for i, n := range nodes {
		f.node, f.position, f.size = n, i+1, len(nodes)
		if f.work++; f.work > xpath.MaxWork {
			return dataerr.Unsupportedf("a transformation beyond the limit of %d steps", xpath.MaxWork)
		}
		if err := body(f); err != nil {
			return err
		}
	}
	return nil
}

func (f frame) apply(nodes xpath.NodeSet, mode xml.Name) error {
	return f.each(nodes, func(f frame) error {
		for _, rule := range f.rules[mode] {
			if matches, err := rule.matches(f.run, f.node); err != nil {
				return err
			} else if matches {
				return f.call(rule.template)
			}
		}
		switch f.node.Kind {
		case xpath.RootNode, xpath.ElementNode:
			f.arguments = nil
			return f.apply(slices.Collect(f.node.Along(xpath.Child)), mode)
		case xpath.TextNode, xpath.AttributeNode:
			return f.text(f.node.String())
		}
		return nil
	})
}

// callWork is what a template call counts as, so that MaxWork bounds the time.
const callWork = 10

func (f frame) call(t *template) error {
	f.locals, f.depth, f.work = nil, f.depth+1, f.work+callWork
	if f.depth > MaxRecursion || f.work > xpath.MaxWork {
		return dataerr.Unsupportedf("a transformation beyond the limit of %d nested templates or %d steps", MaxRecursion, xpath.MaxWork)
	}
	return t.body(f)
}
