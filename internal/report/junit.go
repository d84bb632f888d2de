package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"strings"
)

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Skipped  int `xml:"skipped,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	junitCounts
	Suites []*junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Cases []*junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Skipped *junitProblem `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`

	items []Item
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Details string `xml:",chardata"`
}

// WriteJUnit writes items as JUnit XML. An undecided item is an error rather
// than a skipped test, as it fails the command; one that the baseline accepts is skipped.
func WriteJUnit(w io.Writer, name string, items []Item) error {
	document := junitSuites{Name: name, Suites: groupCases(items)}
	for _, suite := range document.Suites {
		for _, c := range suite.Cases {
			c.conclude()
			suite.count(c)
			document.count(c)
		}
	}
	text, err := xml.MarshalIndent(document, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	return err
}

func groupCases(items []Item) []*junitSuite {
	var suites []*junitSuite
	suiteNamed, caseNamed := map[string]*junitSuite{}, map[[2]string]*junitCase{}
	for _, item := range items {
		group, name := cmp.Or(item.Group, item.Position.File), cmp.Or(item.Case, item.Rule)
		if suiteNamed[group] == nil {
			suiteNamed[group] = &junitSuite{Name: group}
			suites = append(suites, suiteNamed[group])
		}
		key := [2]string{group, name}
		if caseNamed[key] == nil {
			caseNamed[key] = &junitCase{Name: name, Class: group}
			suiteNamed[group].Cases = append(suiteNamed[group].Cases, caseNamed[key])
		}
		caseNamed[key].items = append(caseNamed[key].items, item)
	}
	return suites
}

func (c *junitCase) conclude() {
	var details strings.Builder
	gravest := c.items[0]
	for _, item := range c.items {
		fmt.Fprintf(&details, "%s: %s\n", item.Position, item.Message)
		if item.Status > gravest.Status {
			gravest = item
		}
	}
	for i, step := range gravest.Trace {
		fmt.Fprintf(&details, "%3d. %s %s\n", i+1, step.Text, step.aside())
	}
	problem := &junitProblem{gravest.Message, details.String()}
	switch gravest.Status {
	case Warned:
		c.Output = problem.Details
	case Accepted:
		problem.Message = "accepted by the baseline: " + problem.Message
		c.Skipped = problem
	case Failed:
		c.Failure = problem
	case Undecided, Unreadable:
		c.Error = problem
	}
}

func (n *junitCounts) count(c *junitCase) {
	n.Tests++
	switch {
	case c.Failure != nil:
		n.Failures++
	case c.Error != nil:
		n.Errors++
	case c.Skipped != nil:
		n.Skipped++
	}
}
