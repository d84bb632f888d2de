package xmltree

import (
	"bytes"
	"io"
	"slices"
	"strings"

	"github.com/beevik/etree"
	"github.com/orisano/gosax"
)

// A loader builds the tree from the root element on. Its tokens come from
// gosax, which is faster than encoding/xml but checks next to nothing, so
// well-formedness is the loader's job. It cannot read a comment that starts
// with "->", or a character reference of more than ten digits.
type loader struct {
	doc *Document
	// The strings of the tree are parts of text.
	text string
	// token is the current one, which stands in text at offset.
	token  []byte
	offset int

	open  *etree.Element
	depth int
	// pending collects adjacent text and CDATA sections, which XPath sees as one node.
	pending []string
	// levels has an entry for each open element, and keeps those of closed ones for reuse.
	levels []level
}

type level struct {
	name string
	// buffer gathers the children until their number is known.
	buffer []etree.Token
}

// window is the size of the buffer through which the tokens pass.
const window = 32 << 10

func (l *loader) load() error {
	tokens := gosax.NewReaderSize(strings.NewReader(l.text), min(len(l.text), window))
	for ; ; l.offset += len(l.token) {
		event, err := tokens.Event()
		l.token = event.Bytes
		switch kind := event.Type(); {
		case err == io.EOF:
			return l.errorAt(l.offset, "the file ends inside %s", excerpt(l.text[l.offset:]))
		case err != nil, kind == gosax.EventDocType:
			return l.misplaced()
		case kind == gosax.EventEOF && l.depth > 0:
			return l.errorAt(l.offset, "the file ends inside <%s>, opened at line %d", l.open.FullTag(), l.doc.positions.of(l.open).line)
		case kind == gosax.EventEOF:
			return nil
		case kind == gosax.EventText:
			err = l.characters()
		case kind == gosax.EventCData:
			err = l.cdata()
		default:
			err = l.markup(kind)
		}
		if err != nil {
			return err
		}
	}
}

// offsetOf returns where in the text a part of the token starts.
func (l *loader) offsetOf(part []byte) int { return l.offset + cap(l.token) - cap(part) }

// str returns a part of the token without copying it.
func (l *loader) str(part []byte) string { return l.text[l.offsetOf(part):][:len(part)] }

func (l *loader) errorAt(offset int, format string, args ...any) error {
	return l.doc.malformed(l.doc.positions.advance(&cursor{}, offset), format, args...)
}

func (l *loader) misplaced() error {
	return l.errorAt(l.offset, "%s starts neither a tag nor a comment; write a less-than sign as &lt;", excerpt(l.text[l.offset:]))
}

func (l *loader) characters() error {
	text, err := l.decode(l.token, inText)
	if err != nil {
		return err
	}
	return l.addText(text)
}

func (l *loader) cdata() error {
	const opening, closing = "<![CDATA[", "]]>"
	if !strings.HasPrefix(l.str(l.token), opening) {
		return l.misplaced()
	}
	text, err := l.decode(l.token[len(opening):len(l.token)-len(closing)], inCDATA)
	if err != nil {
		return err
	}
	return l.addText(text)
}

func (l *loader) addText(text string) error {
	if l.depth == 0 && strings.TrimSpace(text) != "" {
		return l.errorAt(l.offset, strayText)
	}
	if l.depth > 0 && text != "" {
		l.pending = append(l.pending, text)
	}
	return nil
}

func (l *loader) markup(kind uint8) error {
	if len(l.pending) > 0 {
		l.open.AddChild(new(etree.CharData{Data: strings.Join(l.pending, "")}))
		l.pending = l.pending[:0]
	}
	switch kind {
	case gosax.EventStart:
		return l.start()
	case gosax.EventEnd:
		return l.end()
	case gosax.EventComment:
		return l.comment()
	}
	return l.instruction()
}

func (l *loader) comment() error {
	text, ok := strings.CutPrefix(strings.TrimSuffix(l.str(l.token), "-->"), "<!--")
	if !ok {
		return l.misplaced()
	}
	if i := strings.Index(text+"-", "--"); i >= 0 {
		return l.errorAt(l.offset+len("<!--")+i, `a comment cannot contain "--"`)
	}
	l.open.CreateComment(text)
	return nil
}

func (l *loader) instruction() error {
	content := strings.TrimSuffix(l.str(l.token[len("<?"):]), "?>")
	target := content[:nameLength(content)]
	if target == "" {
		return l.misplaced()
	}
	if target != "xml" {
		l.open.CreateProcInst(target, strings.TrimLeftFunc(content[len(target):], isWhiteSpace))
	}
	return nil
}

func (l *loader) start() error {
	content := l.token[len("<") : len(l.token)-len(">")]
	empty := len(content) > 0 && content[len(content)-1] == '/'
	if empty {
		content = content[:len(content)-1]
	}
	name := l.str(content)[:nameLength(l.str(content))]
	space, tag, ok := splitName(name)
	e := new(etree.Element{Space: space, Tag: tag})
	l.doc.positions.starts = append(l.doc.positions.starts, start{e, l.offset})
	switch {
	case !ok:
		return l.misplaced()
	case l.depth == 0 && l.doc.Root != nil:
		return l.errorAt(l.offset, "a second root element, <%s>", name)
	case l.depth == MaxDepth:
		return l.doc.Errorf(e, "elements nest deeper than the limit of %d", MaxDepth)
	case l.depth == 0:
		l.doc.Root = e
	}
	l.open.AddChild(e)
	if err := l.attributes(e, content[len(name):]); err != nil {
		return err
	}
	if err := l.checkPrefixes(e); err != nil || empty {
		return err
	}
	if l.depth == len(l.levels) {
		l.levels = append(l.levels, level{})
	}
	l.levels[l.depth].name = name
	e.Child, l.open, l.depth = l.levels[l.depth].buffer[:0], e, l.depth+1
	return nil
}

func (l *loader) attributes(e *etree.Element, rest []byte) error {
	if len(rest) > 0 {
		e.Attr = make([]etree.Attr, 0, min(bytes.Count(rest, []byte("=")), MaxAttributes))
	}
	for len(rest) > 0 {
		a, further, err := gosax.NextAttribute(rest)
		if err == nil && a.Key == nil {
			break
		}
		name := ""
		if err == nil {
			name = l.str(a.Key)
		}
		if _, _, ok := splitName(name); !ok || nameLength(name) < len(name) || len(a.Value) < len(`""`) {
			text := strings.TrimLeftFunc(l.str(rest), isWhiteSpace)
			return l.errorAt(l.offsetOf(rest)+len(rest)-len(text), `<%s> has %s where an attribute like name="value" is expected`, e.FullTag(), excerpt(text))
		}
		value, err := l.decode(a.Value[1:len(a.Value)-1], inAttribute)
		if err != nil {
			return err
		}
		count := len(e.Attr)
		if e.CreateAttr(name, value); len(e.Attr) == count {
			return l.errorAt(l.offset, "<%s> has the attribute %s twice", e.FullTag(), name)
		}
		if count == MaxAttributes {
			return l.doc.Errorf(e, "<%s> has more attributes than the limit of %d", e.FullTag(), MaxAttributes)
		}
		rest = further
	}
	return nil
}

func (l *loader) checkPrefixes(e *etree.Element) error {
	if e.Space != l.open.Space && e.Space != "" { // else the parent has been checked for it
		if _, bound := Namespace(e, e.Space); !bound {
			return l.errorAt(l.offset, "the prefix of <%s> is not declared", e.FullTag())
		}
	}
	for i := range e.Attr {
		if a := &e.Attr[i]; a.Space != "" && a.Space != "xmlns" {
			if _, bound := Namespace(e, a.Space); !bound {
				return l.errorAt(l.offset, "the prefix of the attribute %s is not declared", a.FullKey())
			}
		}
	}
	return nil
}

func (l *loader) end() error {
	name, e := l.str(l.token[len("</"):len(l.token)-len(">")]), l.open
	for name != "" && isWhiteSpace(rune(name[len(name)-1])) {
		name = name[:len(name)-1]
	}
	switch {
	case l.depth > 0 && name == l.levels[l.depth-1].name:
		l.open, l.depth = e.Parent(), l.depth-1
		l.levels[l.depth].buffer, e.Child = e.Child, slices.Clone(e.Child)
		return nil
	case name == "" || nameLength(name) < len(name):
		return l.errorAt(l.offset, "%s is not an end tag like </name>", excerpt(l.str(l.token)))
	case l.depth == 0:
		return l.errorAt(l.offset, "</%s> closes nothing", name)
	}
	return l.errorAt(l.offset, "</%s> does not close <%s>, opened at line %d", name, e.FullTag(), l.doc.positions.of(e).line)
}
