package compare

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"

	"github.com/petrel/petrel/internal/report"
)

// A Table is one of those that can be written as CSV.
type Table string

// The tables. Each has a row for every engine, or pair of engines, and thing.
const (
	ConstructsTable Table = "constructs"
	TestsTable      Table = "tests"
	CasesTable      Table = "cases"
	SharedTable     Table = "shared"
)

// WriteCSV writes one table for all comparisons.
func WriteCSV(w io.Writer, comparisons []*Comparison, table Table) error {
	header, rowsOf := "engine,other_engine,both_pass", (*Comparison).sharedRows
	switch table {
	case ConstructsTable:
		header, rowsOf = "group,construct,engine,tests,passed,support", (*Comparison).constructRows
	case TestsTable:
		header, rowsOf = "group,construct,test,engine,support,passed_by", (*Comparison).testRows
	case CasesTable:
		header, rowsOf = "group,construct,test,case,engine,outcome,met,reason", (*Comparison).caseRows
	}
	records := [][]string{strings.Split("suite,"+header, ",")}
	for _, c := range comparisons {
		for _, row := range rowsOf(c) {
			record := []string{inert(c.Suite)}
			for _, field := range row {
				record = append(record, inert(field))
			}
			records = append(records, record)
		}
	}
	return csv.NewWriter(w).WriteAll(records)
}

// inert keeps a spreadsheet from taking text for a formula, and a terminal from taking it for a command.
func inert(text string) string {
	text = report.Printable(text)
	if strings.IndexAny(strings.TrimSpace(text), "=+-@＝＋－＠") == 0 {
		return "'" + text
	}
	return text
}

func (c *Comparison) constructRows() (rows [][]string) {
	for _, g := range c.Groups {
		for _, k := range g.Constructs {
			for i, e := range c.Engines {
				rows = append(rows, []string{g.Name, k.Name, e.Name, strconv.Itoa(k.Total), strconv.Itoa(k.Passed[i]), string(k.Support[i])})
			}
		}
	}
	return rows
}

func (c *Comparison) testRows() (rows [][]string) {
	for _, t := range c.tests {
		passedBy := 0
		for _, support := range t.Support {
			if support == Full {
				passedBy++
			}
		}
		for i, e := range c.Engines {
			rows = append(rows, []string{t.group, t.construct, t.Name, e.Name, string(t.Support[i]), strconv.Itoa(passedBy)})
		}
	}
	return rows
}

func (c *Comparison) caseRows() (rows [][]string) {
	for _, t := range c.tests {
		for i, e := range c.Engines {
			for _, run := range t.cases[i] {
				rows = append(rows, []string{t.group, t.construct, t.Name, run.Case, e.Name, string(run.Outcome), strconv.FormatBool(run.Met), run.Reason})
			}
		}
	}
	return rows
}

func (c *Comparison) sharedRows() (rows [][]string) {
	for i, e := range c.Engines {
		for j, other := range c.Engines {
			rows = append(rows, []string{e.Name, other.Name, strconv.Itoa(c.Shared[i][j])})
		}
	}
	return rows
}
