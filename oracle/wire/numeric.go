package wire

import (
	"slices"

	"github.com/petrel/petrel/translate/wsdl"
)

// Numeric returns the function by which [Parts] tells the types that are numbers.
func Numeric(definitions *wsdl.Definitions) func(wsdl.Type) bool {
	schemas := definitions.SchemaSet()
	return func(kind wsdl.Type) bool {
		t := schemas.Type(kind.Schema)
		if t == nil {
			t = schemas.ElementType(kind.Element)
		}
		return t != nil && slices.Contains([]string{"decimal", "float", "double"}, t.Primitive())
	}
}
