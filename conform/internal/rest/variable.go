package rest

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/petrel/petrel/conform/internal/instrument"
	"github.com/petrel/petrel/internal/dataerr"
	"github.com/petrel/petrel/oracle/suite"
)

// A variable is a process variable in a request or response. Flowable has the name here,
// and Camunda in the key of a map.
type variable struct {
	Name  string          `json:"name,omitempty"`
	Type  string          `json:"type,omitempty"`
	Value json.RawMessage `json:"value"`
	// ValueURL is where Flowable offers a serialised Java object.
	ValueURL string `json:"valueUrl,omitempty"`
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

// value reads a variable of a response, unless JSON cannot tell what it holds.
func (v variable) value() (suite.Value, error) {
	plain := strings.Fields("string longstring boolean short integer long double null object json")
	parsed, err := suite.ParseVariables([]byte(`{"v":` + string(v.Value) + `}`))
	if err != nil || v.ValueURL != "" || v.Type != "" && !slices.Contains(plain, strings.ToLower(v.Type)) {
		return suite.Value{}, dataerr.Unsupportedf(`"variables" for %s, which the engine keeps as a value of the type %s`, v.Name, v.Type)
	}
	return suite.Variables(parsed).Get("v"), nil
}
