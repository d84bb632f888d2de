// Package drawing draws a source file as its author thinks of it: BPMN as a
// diagram, BPEL as nested blocks, a net as a net.
package drawing

import (
	"github.com/petrel/petrel/internal/draw"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/svg"
	"github.com/petrel/petrel/translate/bpel"
	"github.com/petrel/petrel/translate/bpmn"
	"github.com/petrel/petrel/translate/source"
)

// File draws the process or net at path. The process need not be valid.
func File(path string) (draw.Canvas, error) {
	file, err := source.Open(nil, path)
	if err != nil {
		return draw.Canvas{}, err
	}
	switch file.Language {
	case petri.BPEL:
		process, err := bpel.Read(file.XML, bpel.Options{})
		if err != nil {
			return draw.Canvas{}, err
		}
		return drawBPEL(process), nil
	case petri.BPMN:
		definitions, err := bpmn.Read(file.XML, bpmn.Options{})
		if err != nil {
			return draw.Canvas{}, err
		}
		return drawBPMN(definitions)
	}
	model, err := file.Net()
	if err != nil {
		return draw.Canvas{}, err
	}
	return svg.Draw(model)
}
