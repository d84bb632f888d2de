package compile_test

import (
	"bytes"
	"encoding/xml"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/patterns"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/lola"
	"github.com/petrel/petrel/petri/nettest"
	"github.com/petrel/petrel/translate/bpel"
	"github.com/petrel/petrel/translate/bpel/bpeltest"
	"github.com/petrel/petrel/translate/bpel/compile"
)

func read(t testing.TB, text string) *bpel.Process {
	t.Helper()
	doc, err := xmltree.Parse("test.bpel", []byte(text))
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	p, err := bpel.Read(doc, bpel.Options{})
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return p
}

func translate(t testing.TB, text string, options patterns.Options) *compile.Program {
	t.Helper()
	program, err := compile.Process(read(t, text), options)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return program
}

func TestEveryFaultOfAPartnerHasOneSibling(t *testing.T) {
	program := translate(t, expand(`<scope><faultHandlers>
		<catch faultName="t:f" faultVariable="d" faultElement="t:e">[a]</catch>
		<catch faultName="t:f">[b]</catch>
		<catch faultVariable="d" faultMessageType="t:m">[c]</catch></faultHandlers>`+call+`</scope>`), all)
	name := func(local string) xml.Name { return xml.Name{Space: "urn:test", Local: local} }
	net := program.Model.Net
	for fault, want := range map[compile.Fault]string{
		{Name: name("f"), Element: name("e")}:                         "a",
		{Name: name("f"), Message: name("other"), Element: name("e")}: "a",
		{Name: name("f"), Element: name("other")}:                     "b",
		{Name: name("f")}:                         "b",
		{Name: name("other"), Message: name("m")}: "c",
		{Name: name("other"), Element: name("e")}: "",
	} {
		var handlers []string
		for sibling := range petri.Transition(net.NumTransitions()) {
			if ins := program.Inscriptions[net.Inscription(sibling)]; ins.Op == compile.Response && ins.Raises(fault) {
				handlers = append(handlers, handlerAfter(net, sibling))
			}
		}
		if !slices.Equal(handlers, []string{want}) {
			t.Errorf("%v leads to the handlers %q, want %q", fault, handlers, want)
		}
	}
}

// handlerAfter returns the name of the first empty activity after t, in a net without choices from there on.
func handlerAfter(net *petri.Net, t petri.Transition) string {
	graph := nettest.Explore(net, 1000)
	for state := graph.Where(petri.Fireable(t))[0]; len(graph.Edges[state]) > 0; {
		edges := graph.Edges[state]
		next := edges[max(slices.IndexFunc(edges, func(e nettest.Edge) bool { return e.Transition == t }), 0)]
		if origin := net.TransitionOrigin(next.Transition); origin.Role == "empty" {
			return origin.Element.Name
		}
		state = next.To
	}
	return ""
}

func TestOnlyObservedActivitiesAreSeenRunning(t *testing.T) {
	model := translate(t, expand(`<flow>[a][b][c]</flow>`), patterns.Options{Observe: []string{"a", "b"}}).Model
	running := map[string]petri.Predicate{}
	for _, a := range model.Process.Activities {
		running[a.Element.Name] = a.Running
	}
	if len(nettest.Explore(model.Net, 1000).Where(petri.And{running["a"], running["b"]})) == 0 {
		t.Error("a and b never run together")
	}
	if running["c"] != nil {
		t.Error("c is atomic, and yet has a predicate for running")
	}
}

func TestFaultsInASequenceNeedNoStopComponent(t *testing.T) {
	aborts := func(structure string) (n int) {
		net := translate(t, expand(`<`+structure+`>`+increment+increment+`</`+structure+`>`), all).Model.Net
		for t := range petri.Transition(net.NumTransitions()) {
			if net.TransitionOrigin(t).Role == "abort" {
				n++
			}
		}
		return n
	}
	if sequence, flow := aborts("sequence"), aborts("flow"); sequence != 0 || flow != 3 {
		t.Errorf("a sequence has %d aborts and a flow %d, want 0 and 3", sequence, flow)
	}
}

func TestJoinConditionsGrowLinearly(t *testing.T) {
	transitions := func(n int) int {
		var links, sources, targets strings.Builder
		var terms []string
		for i := range n {
			l := "l" + strings.Repeat("x", i)
			links.WriteString(`<link name="` + l + `"/>`)
			sources.WriteString(`<source linkName="` + l + `"><transitionCondition>$x</transitionCondition></source>`)
			targets.WriteString(`<target linkName="` + l + `"/>`)
			terms = append(terms, "$"+l)
		}
		return translate(t, expand(`<flow><links>`+links.String()+`</links><empty><sources>`+sources.String()+`</sources></empty>
			<empty><targets><joinCondition>`+strings.Join(terms, " != ")+`</joinCondition>`+targets.String()+`</targets></empty></flow>`), none).Model.Net.NumTransitions()
	}
	if small, large := transitions(10), transitions(100); large > 11*small {
		t.Errorf("the parity of 10 links takes %d transitions, and that of 100 takes %d", small, large)
	}
}

func TestAHugeNetIsRefused(t *testing.T) {
	_, err := compile.Process(read(t, expand(`<forEach counterName="i" parallel="yes"><startCounterValue>1</startCounterValue>
		<finalCounterValue>4000000000</finalCounterValue><scope>[a]</scope></forEach>`)), none)
	if err == nil || !strings.HasPrefix(err.Error(), "test.bpel:5:1: the net would have more than 10,000,000") {
		t.Errorf("got %v", err)
	}
}

func export(t *testing.T, text string) []byte {
	t.Helper()
	var b bytes.Buffer
	if err := lola.Write(&b, translate(t, text, all).Model.Net); err != nil {
		t.Fatal(err)
	}
	return b.Bytes()
}

func TestEqualProcessesGiveEqualNets(t *testing.T) {
	for seed := range uint64(20) {
		if text := bpeltest.Random(seed, 20); !bytes.Equal(export(t, text), export(t, text)) {
			t.Errorf("seed %d gives two different nets", seed)
		}
	}
}

func TestSpellingDoesNotChangeTheNet(t *testing.T) {
	plain := bpeltest.Large(1, bpeltest.Shape{Activities: 60, Branches: 2})
	prefixed := regexp.MustCompile(`<(/?)(\w)`).ReplaceAllString(plain, "<${1}bpel:$2")
	for name, text := range map[string]string{
		"prefixes":  strings.Replace(prefixed, `xmlns="`+bpel.Namespace20+`"`, "", 1),
		"CDATA":     strings.ReplaceAll(plain, "$x > 0", "\r\n <![CDATA[$x >]]><!-- ] --> 0<documentation>or not</documentation>"),
		"comments":  strings.ReplaceAll(plain, "><", "><!-- <exit/> --><?editor x?><"),
		"Latin-1":   "<?xml version = \"1.0\" encoding='ISO-8859-1'?><!-- \xe9 -->" + plain,
		"byte mark": "\ufeff" + plain,
	} {
		if !bytes.Equal(export(t, text), export(t, plain)) {
			t.Errorf("%s: the net differs", name)
		}
	}
}

func TestNestedRecordsGrowQuadratically(t *testing.T) {
	transitions := func(depth int) int {
		nest := strings.Repeat("<scope>", depth) + "<compensationHandler>[u]</compensationHandler>[a]" + strings.Repeat("</scope>", depth)
		return translate(t, expand("<flow>"+nest+"[^f]</flow>"), none).Model.Net.NumTransitions()
	}
	if shallow, deep := transitions(20), transitions(40); deep > 5*shallow {
		t.Errorf("20 scopes take %d transitions, and 40 take %d", shallow, deep)
	}
}
