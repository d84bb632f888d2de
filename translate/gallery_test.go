package translate_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/petrel/petrel/internal/testenv"
	"github.com/petrel/petrel/petri/svg"
	"github.com/petrel/petrel/translate"
)

const galleryIntro = `# The patterns in pictures

` + "`make docs`" + ` generates this page: each picture is the net of a small process, as ` + "`petrel translate --to svg --instances 1 --data ignore`" + `
draws it. A frame holds the nodes of one element, and a dashed line is a read arc. The nets are pruned, so a pattern shows
its stop components only where something can stop it. [BPEL](bpel.md) and [BPMN](bpmn.md) give the semantics.
`

const bpelFrame = `<process name="example" targetNamespace="urn:t" xmlns:t="urn:t" xmlns:xsd="http://www.w3.org/2001/XMLSchema"
  xmlns="http://docs.oasis-open.org/wsbpel/2.0/process/executable">
<partnerLinks><partnerLink name="client" partnerLinkType="t:both" myRole="us" partnerRole="them"/></partnerLinks>
<variables><variable name="c" type="xsd:int"/></variables>
%s</process>`

const bpmnFrame = `<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL">
<signal id="go"/><process id="example">%s</process></definitions>`

// withFlows replaces the last line of a BPMN example by the sequence flows that it lists.
func withFlows(content string) string {
	content = strings.TrimSpace(content)
	last := strings.LastIndex(content, "\n")
	flows := ""
	for path := range strings.FieldsSeq(content[last:]) {
		nodes := strings.Split(path, ">")
		for i, node := range nodes[1:] {
			source, condition := strings.TrimPrefix(nodes[i], "?"), ""
			target, conditional := strings.CutPrefix(node, "?")
			if conditional {
				condition = "<conditionExpression>" + target + "</conditionExpression>"
			}
			flows += fmt.Sprintf(`<sequenceFlow id="%[1]s-%[2]s" sourceRef="%[1]s" targetRef="%[2]s">%[3]s</sequenceFlow>`, source, target, condition)
		}
	}
	return content[:last] + flows
}

// TestGallery keeps docs/patterns.md in step with the patterns. It compares the
// sizes of the nets, since a layout's rounding may differ between processors.
func TestGallery(t *testing.T) {
	examples, err := txtar.ParseFile("testdata/gallery.txtar")
	if err != nil {
		t.Fatal(err)
	}
	page, language := bytes.NewBufferString(galleryIntro), ""
	for _, example := range examples.Files {
		name, extension, _ := strings.Cut(example.Name, ".")
		if extension != language {
			language = extension
			fmt.Fprintf(page, "\n## %s\n", strings.ToUpper(language))
		}
		lines := strings.SplitN(string(example.Data), "\n", 3)
		title, caption, content := lines[0], lines[1], lines[2]
		fmt.Fprintf(page, "\n### %s\n\n%s\n\n", title, caption)
		var source string
		if language == "bpel" {
			source = fmt.Sprintf(bpelFrame, content)
			fmt.Fprintf(page, "```xml\n%s```\n\n", content)
		} else {
			source = fmt.Sprintf(bpmnFrame, withFlows(content))
		}
		dir := t.TempDir()
		path := filepath.Join(dir, example.Name)
		if err := os.WriteFile(path, []byte(source), 0o644); err != nil {
			t.Fatal(err)
		}
		model, err := translate.File(path, translate.Options{Instances: 1, Data: translate.IgnoreData})
		if err != nil {
			t.Fatal(err)
		}
		var picture bytes.Buffer
		if err := svg.Write(&picture, model); err != nil {
			t.Fatal(err)
		}
		file := fmt.Sprintf("patterns/%s-%s.svg", language, name)
		fmt.Fprintf(page, "![%d places and %d transitions](%s)\n", model.Net.NumPlaces(), model.Net.NumTransitions(), file)
		// A picture tells where each element stands, and the folder differs from run to run.
		testenv.Regenerate(t, "docs/"+file, bytes.ReplaceAll(picture.Bytes(), []byte(dir+string(filepath.Separator)), nil))
	}
	testenv.Generated(t, "docs/patterns.md", page.Bytes())
}
