package pnml

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/petri"
)

func read(text string) (*petri.Model, error) {
	doc, err := xmltree.Parse("f", []byte(text))
	if err != nil {
		return nil, err
	}
	return Read(doc)
}

func net(body string) string { return `<pnml><net id="n">` + body + `</net></pnml>` }

// structure lists the initial marking, and the arcs of each transition as
// {place weight}: pre, inhibitors, post.
func structure(m *petri.Model) string {
	text := fmt.Sprint(m.Net.Initial())
	for t := range petri.Transition(m.Net.NumTransitions()) {
		text += fmt.Sprintf(" %v%v%v", m.Net.Pre(t), m.Net.Inhibitors(t), m.Net.Post(t))
	}
	if m.Final != nil {
		text += fmt.Sprint(" final ", m.Final)
	}
	return text
}

const pt = `<place id="p"/><transition id="t"/>`

var dialects = []struct{ name, body, want string }{
	{"pages and references", `<page id="g"><arc source="r2" target="t"><inscription><text> 2 </text></inscription></arc>
		<page id="h"><place id="p"><initialMarking><text>3</text></initialMarking></place></page>
		<referencePlace id="r2" ref="r1"/><referencePlace id="r1" ref="p"/><transition id="t"/></page>`,
		"[3] [{0 2}][][]"},
	{"PIPE with a capacity", `<place id="p"><initialMarking><value>Default,1,Red,0</value></initialMarking><capacity><value>3</value></capacity></place>
		<transition id="t"/><arc source="t" target="p"><inscription><value>Default,2</value></inscription><type value="normal"/></arc>`,
		"[1] [][{0 2}][{0 2}]"},
	{"an arc heavier than the capacity", `<place id="p"><capacity><value>1</value></capacity></place>
		<transition id="t"/><arc source="t" target="p"><inscription><value>2</value></inscription></arc>`,
		"[0] [{0 1}][{0 1}][{0 3}]"},
	{"TAPAAL without time", `<place id="p" initialMarking="2" invariant="&lt; inf"/><transition id="t"/>
		<arc source="p" target="t" type="timed" inscription="[0,inf)" weight="2"/><arc source="p" target="t" type="tapnInhibitor" inscription="[0,inf)" weight="4"/>`,
		"[2] [{0 2}][{0 4}][]"},
	{"TINA's test arc", pt + `<arc source="p" target="t"><type value="test"/></arc>`, "[0] [{0 1}][][{0 1}]"},
	{"a test beside an ordinary arc", pt + `<arc source="p" target="t" type="test" weight="3"/><arc source="p" target="t"/>`, "[0] [{0 3}][][{0 2}]"},
	{"a final marking on a place", `<place id="p"><finalMarking><text>2</text></finalMarking></place>`, "[0] final [[2]]"},
	{"layout and other tools", pt + `<arc source="p" target="t"><inscription><graphics/></inscription><toolspecific tool="x"><colour>red</colour></toolspecific></arc>`, "[0] [{0 1}][][]"},
	{"ProM", `<page id="g">` + pt + `<arc source="p" target="t"><arctype><text>inhibitor</text></arctype></arc></page>
		<finalmarkings><marking><place idref="p"><text>1</text></place></marking><marking><place idref="p"><text>0</text></place></marking></finalmarkings>`,
		"[0] [][{0 1}][] final [[1]]"},
	{"a WoPeD subprocess", `<place id="in"/><place id="out"/><transition id="sub"/><arc source="in" target="sub"/><arc source="sub" target="out"/>
		<page id="sub"><net><place id="in"/><place id="mid"/><place id="out"/><transition id="a"/><transition id="b"/>
		<arc source="in" target="a"/><arc source="a" target="mid"/><arc source="mid" target="b"/><arc source="b" target="out"/></net></page>`,
		"[0 0 0] [{0 1}][][{2 1}] [{2 1}][][{1 1}]"},
}

func TestDialects(t *testing.T) {
	for _, d := range dialects {
		m, err := read(net(d.body))
		if err != nil {
			t.Errorf("%s: %v", d.name, err)
		} else if got := structure(m); got != d.want {
			t.Errorf("%s: got %s, want %s", d.name, got, d.want)
		}
	}
}

func TestWhatIsLeftOutIsListed(t *testing.T) {
	m, err := read(net(`<transition id="t"><rate>1</rate><toolspecific tool="ProM"/><toolspecific tool="x"/></transition><toolspecific tool="x"/>`))
	if err != nil || len(m.Abstractions) != 2 || !strings.Contains(m.Abstractions[1].Text, `the tool "x"`) {
		t.Errorf("got %v, %v", m, err)
	}
}

func TestWhatWouldBeMisreadIsRefused(t *testing.T) {
	arc := func(content string) string { return net(pt + `<arc source="p" target="t">` + content + `</arc>`) }
	for _, c := range []struct{ text, want string }{
		{`<pnml><net type="http://www.pnml.org/version-2009/grammar/symmetricnet"/></pnml>`, "a coloured net"},
		{net(`<place id="p"><hlinitialMarking/></place>`), "a coloured net"},
		{net(`<place id="p"><initialMarking><value>Red,1,Blue,1</value></initialMarking></place>`), "a coloured net (it has Red and Blue tokens)"},
		{net(`<transition id="t" guard="x &gt; 1"/>`), "a data net"},
		{net(pt + `<arc source="p" target="t" type="timed" inscription="[1,2]"/>`), "a timed net"},
		{net(pt + `<arc source="p" target="t"><arctype><text>reset</text></arctype></arc>`), "a net with reset arcs"},
		{arc(`<inscription><test><value><token/></value></test></inscription>`), "<test> in <inscription> is not understood"},
		{arc(`<inscription><text>1</text><structure/></inscription>`), "<structure> in <inscription> is not understood"},
		{arc(`<inscription><value><object>2</object></value></inscription>`), "<object> in <value> is not understood"},
		{arc(`<inscription><text>x</text></inscription>`), `"x" is not a number`},
		{arc(`<inscription>1</inscription><inscription>2</inscription>`), "has inscription twice"},
		{arc(`<inscription>2</inscription><weight>3</weight>`), "the inscription 2, but the weight 3"},
		{arc(`<type><inhibitor/></type>`), "<inhibitor> in <type> is not understood"},
		{arc(`<type value="normal"/><arctype>reset</arctype>`), "two types"},
		{arc(`<multiplicity>2</multiplicity>`), `the element "multiplicity" in <arc> is not understood`},
		{arc(`<toolspecific tool="x"><kind>inhibitor</kind></toolspecific>`), `"inhibitor" in the part for the tool "x"`},
		{arc("2"), `the text "2" in <arc>`},
		{net(pt + `<arc source="p" target="t" kind="reset"/>`), `the attribute "kind" in <arc>`},
		{net(pt + `<arc source="t" target="p" type="inhibitor"/>`), "leads from a place"},
		{net(pt + `<resetArc source="p" target="t"/>`), `"resetArc" in <net>`},
		{net(`<place id="p"><initialMarking><multiset/></initialMarking></place>`), "<multiset> in <initialMarking>"},
		{net(`<place id="p"><marking><value>1</value></marking></place>`), `"marking" in <place>`},
		{net(`<place id="p"><capacity><max>1</max></capacity></place>`), "<max> in <capacity>"},
		{net(pt + `<referencePlace id="r" ref="p" initialMarking="1"/>`), `"initialMarking" in <referencePlace>`},
		{net(`<transition id="t"><guard>x</guard></transition>`), "a data net"},
		{net(`<transition id="t"><type><text>XOR</text></type></transition>`), `"type" in <transition>`},
		{net(`<transition id="t" priority="1"/><transition id="u" priority="2"/>`), "a net with priorities"},
		{`<pnml><module/><net/></pnml>`, `"module" in <pnml>`},
		{`<pnml><net/><net/></pnml>`, "holds 2 nets"},
		{net(pt + "\n" + `<place id="t"/>`), `f:2:1: the id "t" is already used at line 1`},
		{net(pt + `<arc source="p" target="x"/>`), `the target of <arc>, "x", is no place or transition`},
		{net(pt + `<arc source="p" target="p"/>`), "joins two places"},
		{net(pt + `<referencePlace id="r" ref="r"/><arc source="r" target="t"/>`), "leads into a cycle"},
		{net(`<place id="p"><initialMarking><text>1,000</text></initialMarking></place>`), `"1,000" is not a number of tokens`},
		{net(`<place id="p" initialMarking="2" capacity="1"/>`), "more tokens than its capacity"},
	} {
		if _, err := read(c.text); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.text, err, c.want)
		}
	}
}

// FuzzRead checks that whatever is read is the same net after writing and reading it.
func FuzzRead(f *testing.F) {
	for _, d := range dialects {
		f.Add(net(d.body))
	}
	f.Fuzz(func(t *testing.T, text string) {
		m, err := read(text)
		if err != nil {
			return
		}
		var out bytes.Buffer
		if err := Write(&out, m); err != nil {
			t.Fatal(err)
		}
		again, err := read(out.String())
		if err != nil {
			if strings.Contains(err.Error(), "not a number of tokens") {
				return // repeated arcs added up to more than one arc may weigh
			}
			t.Fatal(err)
		}
		if structure(again) != structure(m) {
			t.Errorf("read %s, and after writing %s", structure(m), structure(again))
		}
	})
}
