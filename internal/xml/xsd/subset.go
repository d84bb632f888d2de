package xsd

import (
	"cmp"
	"slices"
	"strings"

	"github.com/petrel/petrel/internal/xml/xmltree"
)

const (
	occurrence = " minOccurs maxOccurs"
	facetParts = "value fixed"
)

// attributesOf lists the elements of XML Schema 1.0 with their attributes, but for id.
var attributesOf = map[string]string{
	"schema": "targetNamespace version attributeFormDefault elementFormDefault blockDefault finalDefault",
	"import": "namespace schemaLocation", "include": "schemaLocation", "redefine": "schemaLocation", "notation": "name public system",
	"element":   "name ref type default fixed form nillable abstract substitutionGroup block final" + occurrence,
	"attribute": "name ref type default fixed form use", "attributeGroup": "name ref", "group": "name ref" + occurrence,
	"any": "namespace processContents" + occurrence, "anyAttribute": "namespace processContents",
	"sequence": occurrence, "choice": occurrence, "all": occurrence,
	"complexType": "name mixed abstract block final", "complexContent": "mixed", "simpleContent": "",
	"simpleType": "name final", "extension": "base", "restriction": "base", "list": "itemType", "union": "memberTypes",
	"key": "name", "unique": "name", "keyref": "name refer", "selector": "xpath", "field": "xpath",
	"enumeration": facetParts, "pattern": facetParts, "whiteSpace": facetParts,
	"minInclusive": facetParts, "maxInclusive": facetParts, "minExclusive": facetParts, "maxExclusive": facetParts,
	"length": facetParts, "minLength": facetParts, "maxLength": facetParts, "totalDigits": facetParts, "fractionDigits": facetParts,
}

// valuesOf lists the values of the attributes that take a keyword.
var valuesOf = map[string]string{
	"use": "optional required prohibited", "processContents": "strict lax skip",
	"form": "qualified unqualified", "elementFormDefault": "qualified unqualified", "attributeFormDefault": "qualified unqualified",
	"mixed": "true false 1 0", "nillable": "true false 1 0", "abstract": "true false 1 0",
}

// versioningNamespace is that of the conditional inclusion of XML Schema 1.1.
const versioningNamespace = "http://www.w3.org/2007/XMLSchema-versioning"

func lists(list, word string) bool { return slices.Contains(strings.Fields(list), word) }

// screen records, for n and each element below it, the first thing in it that
// XML Schema 1.0 does not define. It returns what the parent of n depends on.
func (n node) screen() error {
	err := n.screenAttributes()
	for _, child := range n.children() {
		// A type or a top-level component answers for itself when it is used.
		inner := child.screen()
		isComponent := child.e.Parent() == n.schema.Schema && attributesOf[child.tag()] != ""
		if !isComponent && child.tag() != "simpleType" && child.tag() != "complexType" {
			err = cmp.Or(err, inner)
		}
	}
	if err != nil {
		n.schema.outside[n.e] = err
	}
	return err
}

func (n node) screenAttributes() error {
	allowed, known := attributesOf[n.tag()]
	if !known {
		return n.unknown()
	}
	for _, a := range n.e.Attr {
		switch keywords := valuesOf[a.Key]; {
		case a.Space != "": // an annotation, but for what picks among versions
			if space, _ := xmltree.Namespace(n.e, a.Space); space == versioningNamespace && n.e != n.schema.Schema {
				return n.unsupported("the attribute %s of <%s>", a.FullKey(), n.tag())
			}
		case a.Key != "xmlns" && a.Key != "id" && !lists(allowed, a.Key):
			return n.unsupported("the attribute %s of <%s>", a.Key, n.tag())
		case keywords != "" && !lists(keywords, n.attr(a.Key)),
			n.tag() == "whiteSpace" && !lists("preserve replace collapse", n.attr("value")),
			a.Key == "substitutionGroup" && strings.Contains(n.attr(a.Key), " "):
			return n.unsupported("%s=%q on <%s>", a.Key, a.Value, n.tag())
		}
	}
	return nil
}

// outsideSubset returns what [node.screen] found in n, or in its schema as a whole.
func (n node) outsideSubset() error {
	return cmp.Or(n.schema.outside[n.e], n.schema.outside[n.schema.Schema])
}
