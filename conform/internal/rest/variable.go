package rest

import (
	"encoding/json"
	"strconv"

	"github.com/petrel/petrel/conform/internal/instrument"
	"github.com/petrel/petrel/oracle/suite"
)

// A variable is a process variable in a request. Flowable has the name here,
// and Camunda in the key of a map.
type variable struct {
	Name  string          `json:"name,omitempty"`
	Type  string          `json:"type,omitempty"`
	Value json.RawMessage `json:"value"`
}

// typed returns a value with the name that both engines have for its type, if it is a scalar but null.
func typed(v suite.Value) variable {
	t := variable{Value: instrument.JSON(v)}
	switch v.Kind {
	case suite.String:
		t.Type = "string"
	case suite.Boolean:
		t.Type = "boolean"
	case suite.Number:
		t.Type = "double"
		if _, err := strconv.ParseInt(v.Text, 10, 64); err == nil {
			t.Type = "long"
		}
	}
	return t
}
