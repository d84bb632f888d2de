package main

import (
	"bytes"
	"html"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/petrel/petrel/internal/testenv"
)

// A choice that a parallel gateway joins, with no diagram, and with a task that nothing reaches.
const stuckModel = `<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL"><process id="p">
<startEvent id="start"/><exclusiveGateway id="choice"/>
<task id="a" name="&lt;img src=x&gt;"/><task id="b"/>
<parallelGateway id="join"/>
<task id="never"/>
<sequenceFlow id="f1" sourceRef="start" targetRef="choice"/>
<sequenceFlow id="f2" sourceRef="choice" targetRef="a"/><sequenceFlow id="f3" sourceRef="choice" targetRef="b"/>
<sequenceFlow id="f4" sourceRef="a" targetRef="join"/><sequenceFlow id="f5" sourceRef="b" targetRef="join"/>
<sequenceFlow id="f6" sourceRef="join" targetRef="never"/>
</process></definitions>`

// user presses Next twice and then the left arrow, and notes what is marked.
const user = `<script>
const marked = state => [...document.querySelectorAll('g.' + state + ' > title')].map(t => t.textContent).join();
const seen = [marked('dead'), marked('culprit')];
const next = document.querySelector('details[open] [data-move="1"]');
next.click();
next.click();
seen.push(marked('current'), document.querySelector('.source .current').textContent.slice(0, 11));
dispatchEvent(new KeyboardEvent('keydown', {key: 'ArrowLeft'}));
seen.push(marked('visited'), document.images.length);
document.title = seen.join(' | ');
</script>`

func TestWitnessIsSteppedThroughInABrowser(t *testing.T) {
	chromium := testenv.Program(t, "chromium")
	dir := t.TempDir()
	model, page := filepath.Join(dir, "stück one.bpmn"), filepath.Join(dir, "report.html")
	if err := os.WriteFile(model, []byte(stuckModel), 0o644); err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	if status := run(t.Context(), []string{"check", model, "--format", "html"}, &out, io.Discard); status != 1 {
		t.Fatalf("exit status %d", status)
	}
	if err := os.WriteFile(page, append(out.Bytes(), user...), 0o644); err != nil {
		t.Fatal(err)
	}
	flags := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir=" + filepath.Join(dir, "profile"), "--dump-dom",
		"--host-resolver-rules=MAP * ~NOTFOUND", // the page must work offline
	}
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox") // Chromium does not start as root otherwise
	}
	dom, err := exec.CommandContext(t.Context(), chromium, append(flags, page)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	got := html.UnescapeString(string(regexp.MustCompile(`<title>(.*?)</title>`).Find(dom)))
	want := `<title>task "never" | parallel gateway "join" | exclusive gateway "choice" | <exclusiveG | start event "start" | 0</title>`
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
