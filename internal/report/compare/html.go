package compare

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"

	"github.com/petrel/petrel/conform/results"
)

var (
	//go:embed page.html
	pageLayout string
	//go:embed page.css
	pageStyle string
)

// WriteHTML writes one page that needs no other file and runs no script.
func WriteHTML(w io.Writer, comparisons []*Comparison) error {
	layout, err := template.New("page").Funcs(template.FuncMap{
		"style":   func() template.CSS { return template.CSS(pageStyle) },
		"legend":  func() string { return legend },
		"figures": (*Comparison).figures,
		"cases":   func(t *Test) [][]*results.Case { return t.cases },
		"next":    func(i int) int { return i + 1 },
		// An anchor is made of numbers, so that no name has to fit into one.
		"anchor": func(c *Comparison, test string) string {
			return fmt.Sprintf("test-%d-%d", slices.Index(comparisons, c), slices.IndexFunc(c.tests, func(t *Test) bool { return t.Name == test }))
		},
	}).Parse(pageLayout)
	if err != nil {
		return err
	}
	return layout.Execute(w, comparisons)
}
