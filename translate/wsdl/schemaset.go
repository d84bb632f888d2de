package wsdl

import (
	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/internal/xml/xsd"
)

// SchemaSet returns the schemas as a new set. Its includes and imports lead to
// the files that were read here, so that both agree on what there is.
func (d *Definitions) SchemaSet() *xsd.Set {
	var sources []xsd.Source
	for _, schema := range d.Schemas {
		if schema.TargetNamespace == xmltree.Attr(schema.XML, "targetNamespace") {
			sources = append(sources, xsd.Source{Doc: schema.Document, Schema: schema.XML})
		}
	}
	type reference struct {
		from     *xmltree.Document
		location string
	}
	files := map[reference]*File{}
	for _, i := range d.Imports {
		files[reference{i.Document, i.Location}] = i.File
	}
	return xsd.NewSet(sources, func(from *xmltree.Document, location string) (*xmltree.Document, error) {
		if file := files[reference{from, location}]; file != nil {
			return file.Document, nil
		}
		return nil, ErrNotFound
	})
}
