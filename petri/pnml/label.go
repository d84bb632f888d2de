package pnml

import (
	"math"
	"strconv"
	"strings"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/xml/xmltree"
)

// label returns the value of a label of e, which tools write as a child
// element or as an attribute.
func label(e *etree.Element, name string) (value string, present bool) {
	if child := e.SelectElement(name); child != nil {
		return labelText(child), true
	}
	value, present = xmltree.LookupAttr(e, name)
	return xmltree.Collapse(value), present
}

func labelText(e *etree.Element) string {
	for _, name := range []string{"text", "value"} {
		if value, present := label(e, name); present {
			return value
		}
	}
	return xmltree.Collapse(xmltree.Text(e))
}

// count returns a label that holds a number of tokens. PIPE writes those as
// pairs of a colour and a number, such as "Default,1".
func (r *reader) count(e *etree.Element, name string, absent int) int {
	text, _ := label(e, name)
	if text == "" {
		return absent
	}
	fields := strings.Split(text, ",")
	if _, err := strconv.Atoi(strings.TrimSpace(fields[0])); err == nil || len(fields)%2 == 1 {
		return r.number(e, text)
	}
	total := 0
	for i := 0; i < len(fields); i += 2 {
		colour, tokens := strings.TrimSpace(fields[i]), r.number(e, fields[i+1])
		if tokens == 0 {
			continue
		}
		if r.colour != "" && r.colour != colour {
			r.refuse(e, "a coloured net", "it has "+r.colour+" and "+colour+" tokens")
		}
		r.colour, total = colour, total+tokens
	}
	return total
}

func (r *reader) number(e *etree.Element, text string) int {
	n, err := strconv.ParseUint(strings.TrimPrefix(strings.TrimSpace(text), "+"), 10, 31)
	if err != nil {
		r.fail(e, "%.60q is not a number of tokens from 0 to %d", text, math.MaxInt32)
		return 0
	}
	return int(n)
}
