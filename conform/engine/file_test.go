package engine

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

func readText(t *testing.T, text string) (*File, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "e.yaml")
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return Read(nil, path, []Adapter{{Name: "rest", Options: []string{"user"}, Required: []string{"url"}}})
}

// A file of version 1 must stay readable.
const version1 = `version: 1
name: Engine 1.10
adapter: rest
url: http://127.0.0.1:${PORT}/api/
start: [./start, "${HERE}", "${PORT}", "$${PORT}", 007]
stop: [./stop, "${PETREL_TEST_UNSET:-now}"]
reset: &clean [./reset]
logs: *clean
options: {user: "${PETREL_TEST_USER}"}
timeouts: {start: 1m, deploy: 2s, answer: 3s, settle: 4ms}
partners: {listen: 127.0.0.2, host: outside}
`

func TestVersion1(t *testing.T) {
	t.Setenv("PETREL_TEST_USER", "ann")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(version1)
	for _, text := range []string{version1, "\uFEFF" + strings.ReplaceAll(version1, "\n", "\r\n"), "---\n" + version1 + "command:\n---\n", utf16} {
		f, err := readText(t, text)
		if err != nil {
			t.Fatal(err)
		}
		port := f.Start[2]
		if f.Name != "Engine 1.10" || port == "" || f.URL != "http://127.0.0.1:"+port+"/api" || f.Options["user"] != "ann" ||
			!slices.Equal(f.Start, Command{"./start", f.Dir, port, "${PORT}", "007"}) || f.Stop[1] != "now" || f.Logs[0] != "./reset" || f.Command != nil ||
			f.Timeouts != (Timeouts{time.Minute, 2 * time.Second, 3 * time.Second, 4 * time.Millisecond}) ||
			f.PartnerListen.String() != "127.0.0.2" || f.PartnerHost != "outside" {
			t.Errorf("got %+v", f)
		}
	}
}

func TestDigestCoversTheEnvironmentButNotThePort(t *testing.T) {
	var digests []string
	for _, user := range []string{"ann", "ann", "bob"} {
		t.Setenv("PETREL_TEST_USER", user)
		f, err := readText(t, version1)
		if err != nil {
			t.Fatal(err)
		}
		digests = append(digests, f.Digest)
	}
	if digests[0] != digests[1] || digests[0] == digests[2] {
		t.Errorf("got %v", digests)
	}
}

func TestMistakesHavePositions(t *testing.T) {
	const good = "adapter: rest\nurl: http://127.0.0.1\n"
	for text, want := range map[string]string{
		"":                                     "e.yaml: the file is empty",
		"- adapter":                            "e.yaml:1:1: an engine file: expected keys with values",
		"url: http://127.0.0.1":                `e.yaml:1:1: an engine file needs the key "adapter"`,
		"adapter: reste":                       `e.yaml:1:10: there is no adapter "reste"; did you mean "rest"?`,
		"adapter: rest":                        `e.yaml:1:1: the adapter rest needs "url"`,
		"adapter: rest\nurl:":                  `e.yaml:1:1: the adapter rest needs "url"`,
		"adapter: rest\nurl: localhost:80":     "e.yaml:2:6: expected a URL",
		"novelty: 1\nversion: 2":               "e.yaml:2:10: the file has version 2",
		good + "command: [a]":                  `e.yaml:3:10: the adapter rest has no use for "command"`,
		good + "command: []":                   "e.yaml:3:10: command: expected a program",
		good + "version: one":                  "e.yaml:3:10: version: expected",
		good + "strat: [a]":                    `e.yaml:3:1: an engine file has no key "strat"; did you mean "start"?`,
		good + "url: http://127.0.0.2":         `e.yaml:3:1: an engine file has the key "url" twice`,
		good + "start: ./run --now":            "e.yaml:3:8: start: expected a program and its arguments as a list",
		good + "start: [a, [b]]":               "e.yaml:3:12: start: expected a text",
		good + "start: ['${PETREL_TEST_NO}']":  "e.yaml:3:9: ${PETREL_TEST_NO}: this environment variable is not set",
		good + "options: {usr: a}":             `e.yaml:3:11: options has no key "usr"`,
		good + "timeouts: {answer: 15}":        "e.yaml:3:20: answer: expected a duration",
		good + "partners: {listen: here}":      "e.yaml:3:20: listen: expected an IP address",
		good + "partners: {listen: 0.0.0.0}":   `e.yaml:3:20: the engine cannot call 0.0.0.0`,
		good + "timeouts:\n\tanswer: 1s":       "e.yaml:4:1: not valid YAML",
		good + "---\nname: another\nurl: here": "e.yaml:4:1: a second YAML document",
	} {
		if _, err := readText(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}
