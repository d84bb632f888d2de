package wire

import (
	"encoding/xml"
	"strconv"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/oracle/suite"
)

// NewElement returns an empty element that declares its own namespace.
func NewElement(name xml.Name) *etree.Element {
	e := etree.NewElement(name.Local)
	if name.Space != "" {
		e.CreateAttr("xmlns", name.Space)
	}
	return e
}

// Renamed returns a copy of e with another name. Whatever is inside keeps its
// namespace, wherever the copy is put.
func Renamed(e *etree.Element, name xml.Name) *etree.Element {
	c := suite.Detach(e)
	inherited, _ := xmltree.Namespace(c, "")
	c.CreateAttr("xmlns", inherited)
	switch c.Tag = name.Local; {
	case xmltree.Name(c).Space == name.Space:
	case name.Space == inherited:
		c.Space = ""
	case name.Space == "":
		for child := range c.ChildElementsSeq() {
			own, _ := xmltree.Namespace(child, "")
			child.CreateAttr("xmlns", own)
		}
		c.Space = ""
		c.CreateAttr("xmlns", "")
	default:
		for n, taken := 1, true; taken; n++ {
			c.Space = "ns" + strconv.Itoa(n)
			uri, bound := xmltree.Namespace(c, c.Space)
			taken = bound && uri != name.Space
		}
		c.CreateAttr("xmlns:"+c.Space, name.Space)
	}
	return c
}
