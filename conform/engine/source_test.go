package engine

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/petrel/petrel/oracle/suite"
)

func TestSourcesAreFlatAndSelfContained(t *testing.T) {
	dir := t.TempDir()
	err := os.CopyFS(dir, fstest.MapFS{
		"p/my process.bpel": {Data: []byte(`<process><import location="../a.wsdl"/><import location="http://127.0.0.1/b.wsdl"/>` +
			`<from>bpel:doXslTransform('s/t.xsl', $v)</from></process>`)},
		"a.wsdl":    {Data: []byte(`<definitions><import location="p/A.wsdl"/><include schemaLocation="bad.xsd"/></definitions>`)},
		"p/A.wsdl":  {Data: []byte(`<definitions><import location="../a.wsdl"/></definitions>`)},
		"bad.xsd":   {Data: []byte(`<schema`)},
		"p/s/t.xsl": {Data: []byte(`<stylesheet/>`)},
	})
	if err != nil {
		t.Fatal(err)
	}
	sources, err := (&Package{Test: &suite.Test{Process: filepath.Join(dir, "p", "my process.bpel")}}).Sources()
	var got strings.Builder
	for _, s := range sources {
		text := string(s.Bytes())
		got.WriteString(s.Name + " " + text[strings.IndexByte(text, '\n')+1:] + "\n")
	}
	const want = `my_process.bpel <process><import location="a.wsdl"/><import location="missing-http___127.0.0.1_b.wsdl"/><from>bpel:doXslTransform('t.xsl', $v)</from></process>
a.wsdl <definitions><import location="2-A.wsdl"/><include schemaLocation="bad.xsd"/></definitions>
2-A.wsdl <definitions><import location="a.wsdl"/></definitions>
bad.xsd <schema
t.xsl <stylesheet/>
`
	if err != nil || got.String() != want {
		t.Errorf("got %v and\n%s", err, &got)
	}
}
