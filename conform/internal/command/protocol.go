package command

import (
	"encoding/json"

	"github.com/petrel/petrel/conform/internal/instrument"
	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/petri"
)

// version is that of the protocol, which docs/command-adapter.md describes.
const version = 1

// offered are the keys of suites that a command may say it knows.
var offered = []string{"tasks", "waits", "complete", "variables", "completed", "active", "ended"}

// A request is one line to the command. Op says which other fields it has.
type request struct {
	ID      int    `json:"id"`
	Op      string `json:"op"`
	Version int    `json:"version,omitempty"`

	Language petri.Language    `json:"language,omitempty"`
	Name     string            `json:"name,omitempty"`
	Files    []instrument.File `json:"files,omitempty"`
	Scripts  map[string]script `json:"scripts,omitempty"`
	// Tasks has the runs of each task by the text of its script.
	Tasks map[string][]run `json:"tasks,omitempty"`
	// Partners has the URL of the scripted partner for each partner link.
	Partners map[string]string `json:"partners,omitempty"`

	Process string `json:"process,omitempty"`
	Element string `json:"element,omitempty"`
	// Elements are the tasks that a complete request may mean, and Keys what an observe request asks for.
	Elements  []string                   `json:"elements,omitempty"`
	Keys      []string                   `json:"keys,omitempty"`
	Variables map[string]json.RawMessage `json:"variables,omitempty"`

	PartnerLink string       `json:"partnerLink,omitempty"`
	Operation   string       `json:"operation,omitempty"`
	OneWay      bool         `json:"oneWay,omitempty"`
	Parts       []suite.Part `json:"parts,omitempty"`
}

type script struct {
	Millis int64                   `json:"millis,omitempty"`
	Set    []instrument.Assignment `json:"set,omitempty"`
	Mark   []instrument.Assignment `json:"mark,omitempty"`
	Log    string                  `json:"log,omitempty"`
	Throw  string                  `json:"throw,omitempty"`
}

type run struct {
	Waits   bool            `json:"waits,omitempty"`
	Returns suite.Variables `json:"returns,omitempty"`
	script
}

// A response is one line from the command. With only its ID it means "done".
type response struct {
	ID int `json:"id"`
	// Error means that the engine is broken, and Unsupported that the command cannot do the request.
	Error       string `json:"error"`
	Unsupported string `json:"unsupported"`

	// Keys, in the response to "ready", are those of [offered] that the command knows.
	Keys []string `json:"keys"`

	Refused string `json:"refused"`
	// Settles, after a deployment, says that the command answers "busy".
	Settles  bool               `json:"settles"`
	Busy     bool               `json:"busy"`
	Observed *suite.Observation `json:"observed"`
}
