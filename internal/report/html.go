package report

import (
	"cmp"
	"embed"
	"html/template"
	"io"
	"strings"

	"github.com/petrel/petrel/internal/draw"
)

//go:embed page
var pageFiles embed.FS

// A longer source is not embedded: a browser would choke on its lines.
const maxSourceLines = 50_000

type htmlPage struct {
	Title    string
	Folder   string // that all sections' names start with
	Sections []htmlSection
	Style    template.CSS
	Script   template.JS
}

type htmlSection struct {
	*testGroup
	Status Status
	// Model is the file that Drawing and Source show.
	Model     string
	Drawing   template.HTML
	NoDrawing error
	Source    []string
}

// WriteHTML writes items as one page that needs no other file. It shows the
// picture that drawFile makes of each model, and steps through runs on it.
func WriteHTML(w io.Writer, title string, items []Item, drawFile func(path string) (draw.Canvas, error)) error {
	layout, err := template.ParseFS(pageFiles, "page/page.html")
	if err != nil {
		return err
	}
	style, _ := pageFiles.ReadFile("page/page.css")
	script, _ := pageFiles.ReadFile("page/page.js")
	page := htmlPage{Title: title, Style: template.CSS(style), Script: template.JS(script)}
	for _, group := range groupItems(items) {
		page.Sections = append(page.Sections, newHTMLSection(group, drawFile))
	}
	page.Folder = commonFolder(page.Sections)
	return layout.Execute(w, page)
}

func commonFolder(sections []htmlSection) string {
	if len(sections) == 0 {
		return ""
	}
	folder := sections[0].Name
	for _, s := range sections {
		for !strings.HasPrefix(s.Name, folder) {
			folder = folder[:len(folder)-1]
		}
	}
	return folder[:strings.LastIndexAny(folder, `/\`)+1]
}

func newHTMLSection(group *testGroup, drawFile func(string) (draw.Canvas, error)) htmlSection {
	section := htmlSection{testGroup: group}
	for _, c := range group.Cases {
		section.Status = max(section.Status, c.Lead().Status)
		section.Model = cmp.Or(section.Model, c.Lead().Model)
	}
	if section.Model == "" {
		return section
	}
	if lines := SourceLines(section.Model); len(lines) <= maxSourceLines {
		section.Source = lines
	}
	var svg strings.Builder
	canvas, err := drawFile(section.Model)
	if err == nil {
		_, err = canvas.WriteTo(&svg)
	}
	// The canvas escapes all text and names no element after its input.
	section.Drawing, section.NoDrawing = template.HTML(svg.String()), err
	return section
}
