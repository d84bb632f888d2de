package xmltree

import (
	"encoding/xml"
	"strings"

	"github.com/beevik/etree"
)

// XMLNamespace is the namespace that the prefix "xml" always has.
const XMLNamespace = "http://www.w3.org/XML/1998/namespace"

// Namespace returns the namespace that prefix has at e. The empty prefix is
// always bound, if only to no namespace.
func Namespace(e *etree.Element, prefix string) (uri string, bound bool) {
	if prefix == "xml" {
		return XMLNamespace, true
	}
	for ; e != nil; e = e.Parent() {
		for i := range e.Attr {
			if declared, ok := declares(&e.Attr[i]); ok && declared == prefix {
				return e.Attr[i].Value, true
			}
		}
	}
	return "", prefix == ""
}

// Namespaces returns the declarations in scope at e, by prefix.
func Namespaces(e *etree.Element) map[string]string {
	scope := map[string]string{}
	for ; e != nil; e = e.Parent() {
		for i := range e.Attr {
			prefix, ok := declares(&e.Attr[i])
			if _, shadowed := scope[prefix]; ok && !shadowed {
				scope[prefix] = e.Attr[i].Value
			}
		}
	}
	return scope
}

func declares(a *etree.Attr) (prefix string, ok bool) {
	if a.Space == "xmlns" {
		return a.Key, true
	}
	return "", a.Space == "" && a.Key == "xmlns"
}

// Name returns the expanded name of e.
func Name(e *etree.Element) xml.Name {
	uri, _ := Namespace(e, e.Space)
	return xml.Name{Space: uri, Local: e.Tag}
}

// InParentSpace reports whether e, which is not the root, is in the namespace of its parent.
func InParentSpace(e *etree.Element) bool { return Name(e).Space == Name(e.Parent()).Space }

// QName expands a qualified name written at e. It reports false if the prefix
// is not declared, and still returns the local part.
func QName(e *etree.Element, text string) (xml.Name, bool) {
	prefix, local, prefixed := strings.Cut(strings.TrimSpace(text), ":")
	if !prefixed {
		prefix, local = "", prefix
	}
	uri, bound := Namespace(e, prefix)
	return xml.Name{Space: uri, Local: local}, bound
}

// LookupAttr returns the value of the attribute of e that has this name and no prefix.
func LookupAttr(e *etree.Element, name string) (value string, present bool) {
	for i := range e.Attr {
		if a := &e.Attr[i]; a.Key == name && a.Space == "" {
			return a.Value, true
		}
	}
	return "", false
}

// Attr is [LookupAttr] for names, ids and keywords: it collapses white space,
// and returns "" for an absent attribute.
func Attr(e *etree.Element, name string) string {
	value, _ := LookupAttr(e, name)
	return Collapse(value)
}

// Collapse trims s and replaces each run of white space by one space.
func Collapse(s string) string { return strings.Join(strings.Fields(s), " ") }

// Children returns the child elements of e with the given namespace and local name.
func Children(e *etree.Element, space, local string) []*etree.Element {
	var found []*etree.Element
	for child := range e.ChildElementsSeq() {
		if child.Tag == local && Name(child).Space == space {
			found = append(found, child)
		}
	}
	return found
}

// Child returns the first of [Children], or nil.
func Child(e *etree.Element, space, local string) *etree.Element {
	for child := range e.ChildElementsSeq() {
		if child.Tag == local && Name(child).Space == space {
			return child
		}
	}
	return nil
}

// Text returns the text directly inside e, across comments and child elements.
func Text(e *etree.Element) string {
	var text strings.Builder
	for _, child := range e.Child {
		if data, ok := child.(*etree.CharData); ok {
			text.WriteString(data.Data)
		}
	}
	return text.String()
}
