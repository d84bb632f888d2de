package compare

import (
	"fmt"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/petrel/petrel/internal/report"
)

// WriteText implements [report.Result].
func (c *Comparison) WriteText(t *report.Terminal) {
	t.Line(0, "%s: %s on %s", report.Bold(c.Suite), report.Count(c.Total, "test"), report.Count(len(c.Engines), "engine"))
	var names []cell
	for _, e := range c.Engines {
		names = append(names, cell{e.Name, report.Bold})
	}
	rows := [][]cell{nil, append([]cell{{"Tests passed", report.Bold}}, names...)}
	for _, g := range c.Groups {
		rows = append(rows, g.row(cell{g.Name, report.Bold}))
		for _, k := range g.Constructs {
			rows = append(rows, k.row(cell{text: "  " + k.Name}))
		}
	}
	rows = append(rows, c.row(cell{"All", report.Bold}), nil)
	for _, f := range c.figures() {
		row := []cell{{text: f.Label}}
		for _, value := range f.Values {
			row = append(row, cell{text: value})
		}
		rows = append(rows, row)
	}
	if len(c.Engines) > 1 {
		rows = append(rows, nil, append([]cell{{"Tests that both pass", report.Bold}}, names...))
		for i, e := range c.Engines {
			row := []cell{{text: e.Name}}
			for _, n := range c.Shared[i] {
				row = append(row, cell{text: fmt.Sprint(n)})
			}
			rows = append(rows, row)
		}
	}
	writeTable(t, rows)
	t.Line(0, "")
	t.Line(0, "%s", report.Faint(legend))
	t.Line(0, "")
	t.Line(0, "Passed by every engine: %s", report.Count(c.PassedByAll, "test"))
	t.Line(0, "Passed by no engine: %s", report.Count(len(c.PassedByNone), "test"))
	for _, name := range c.PassedByNone {
		t.Line(1, "%s", name)
	}
}

type cell struct {
	text string
	// paint is nil for plain text.
	paint func(string) report.Painted
}

func (t Tally) row(label cell) []cell {
	row := []cell{label}
	for i, support := range t.Support {
		status := map[Support]report.Status{Full: report.Passed, Partial: report.Warned, None: report.Failed, Untested: report.Undecided}[support]
		row = append(row, cell{fmt.Sprintf("%d/%d %s", t.Passed[i], t.Total, support.Sign()), func(s string) report.Painted { return report.Paint(status, s) }})
	}
	return row
}

// writeTable aligns the first column to the left and the others to the right.
func writeTable(t *report.Terminal, rows [][]cell) {
	measure := runewidth.Condition{} // the default depends on the locale
	width := func(c cell) int { return measure.StringWidth(report.Printable(c.text)) }
	widths := map[int]int{}
	for _, row := range rows {
		for i, c := range row {
			widths[i] = max(widths[i], width(c))
		}
	}
	for _, row := range rows {
		var format string
		var args []any
		for i, c := range row {
			if padding := strings.Repeat(" ", widths[i]-width(c)); i == 0 {
				format = "%s" + padding
			} else {
				format += "  " + padding + "%s"
			}
			if args = append(args, c.text); c.paint != nil {
				args[i] = c.paint(c.text)
			}
		}
		t.Line(0, format, args...)
	}
}
