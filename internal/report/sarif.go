package report

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/petrel/petrel/petri"
)

// WriteSARIF writes the items that did not pass as a SARIF 2.1.0 log, with
// witnesses as code flows. The version is Petrel's.
func WriteSARIF(w io.Writer, version string, items []Item) error {
	run := sarif.NewRunWithInformationURI("Petrel", "https://github.com/petrel/petrel")
	run.Tool.Driver.WithVersion(version)
	run.WithColumnKind("unicodeCodePoints")
	occurrences := map[string]int{}
	for _, item := range items {
		if item.Status == Passed {
			continue
		}
		run.AddRule(item.Rule)
		identity := strings.Join([]string{item.Position.File, item.Rule, item.Subject}, "\x00")
		occurrences[identity]++
		result := sarifResult(item).WithRuleIndex(run.GetRuleIndex(item.Rule))
		result.PartialFingerprints = map[string]string{
			"subject/v1": fmt.Sprintf("%.8x:%d", sha256.Sum256([]byte(identity)), occurrences[identity]),
		}
		run.Results = append(run.Results, result)
	}
	return writeIndented(w, sarif.NewReport().AddRun(run))
}

func sarifResult(item Item) *sarif.Result {
	result := sarif.NewRuleResult(item.Rule).WithLevel(sarif.LevelError).WithMessage(sarifMessage(item.Message))
	result.AddLocation(sarifLocation(item.Position))
	switch item.Status {
	case Warned, Undecided:
		result.WithLevel(sarif.LevelWarning)
	case Accepted:
		result.WithBaselineState("unchanged")
		result.AddSuppression(sarif.NewSuppression().WithKind("external").WithJustification("listed in the baseline"))
	}
	if len(item.Trace) == 0 {
		return result
	}
	flow := sarif.NewThreadFlow()
	for _, step := range item.Trace {
		at := step.Position()
		if at.File == "" {
			at = petri.Position{File: item.Position.File}
		}
		flow.AddLocation(sarif.NewThreadFlowLocation().WithLocation(sarifLocation(at).WithMessage(sarifMessage(step.Text))))
	}
	return result.AddCodeFlow(sarif.NewCodeFlow().AddThreadFlow(flow))
}

// sarifMessage escapes the brackets by which SARIF embeds links in plain text.
func sarifMessage(text string) *sarif.Message {
	return sarif.NewTextMessage(strings.NewReplacer("[", `\[`, "]", `\]`).Replace(text))
}

func sarifLocation(at petri.Position) *sarif.Location {
	uri := url.URL{Path: filepath.ToSlash(at.File)}
	if filepath.IsAbs(at.File) {
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
	}
	// Code scanning services want a line even for a finding about a whole file.
	region := sarif.NewRegion().WithStartLine(max(at.Line, 1)).WithStartColumn(max(at.Column, 1))
	physical := sarif.NewPhysicalLocation().WithArtifactLocation(sarif.NewSimpleArtifactLocation(uri.String())).WithRegion(region)
	return sarif.NewLocationWithPhysicalLocation(physical)
}
