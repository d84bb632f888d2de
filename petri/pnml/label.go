package pnml

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/xml/xmltree"
)

// label returns the text of a label of e, which tools write as a child element or
// as an attribute, and as <text>, as <value> or bare. It is "" for an absent label.
// If the label holds anything more, that is returned as unread.
func label(e *etree.Element, name string) (text string, unread *etree.Element) {
	if child := e.SelectElement(name); child != nil {
		return labelText(child)
	}
	return xmltree.Attr(e, name), nil
}

func labelText(e *etree.Element) (text string, unread *etree.Element) {
	text = cmp.Or(xmltree.Attr(e, "text"), xmltree.Attr(e, "value"), xmltree.Collapse(xmltree.Text(e)))
	for child := range e.ChildElementsSeq() {
		switch {
		case child.Tag == "graphics" || child.Tag == "toolspecific":
		case text == "" && unread == nil && (child.Tag == "text" || child.Tag == "value"):
			text, unread = labelText(child)
		default:
			unread = cmp.Or(unread, child)
		}
	}
	return text, unread
}

// value returns a label on which firing depends.
func (r *reader) value(e *etree.Element, name string) string {
	return r.understood(label(e, name))
}

func (r *reader) understood(text string, unread *etree.Element) string {
	if unread != nil {
		r.fail(unread, "<%s> in <%s> is not understood; a place/transition net has one plain value there", unread.Tag, unread.Parent().Tag)
	}
	return text
}

// count returns a label that holds a number of tokens. PIPE writes those as
// pairs of a colour and a number, such as "Default,1".
func (r *reader) count(e *etree.Element, name string, absent int) int {
	text := r.value(e, name)
	if text == "" {
		return absent
	}
	fields := strings.Split(text, ",")
	if _, err := strconv.Atoi(strings.TrimSpace(fields[0])); err == nil || len(fields)%2 == 1 {
		return r.number(e, text)
	}
	var total int64
	for i := 0; i < len(fields); i += 2 {
		colour, tokens := strings.TrimSpace(fields[i]), r.number(e, fields[i+1])
		if tokens == 0 {
			continue
		}
		if r.colour != "" && r.colour != colour {
			r.refuse(e, "a coloured net", "it has "+r.colour+" and "+colour+" tokens")
		}
		r.colour, total = colour, total+int64(tokens)
	}
	return r.number(e, strconv.FormatInt(total, 10))
}

func (r *reader) number(e *etree.Element, text string) int {
	n, err := strconv.ParseUint(strings.TrimPrefix(strings.TrimSpace(text), "+"), 10, 31)
	if err != nil {
		r.fail(e, "%.60q is not a number of tokens from 0 to %d", text, math.MaxInt32)
		return 0
	}
	return int(n)
}
