package rest

import (
	"context"
	"net/http"
	"net/url"
	"slices"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/conform/engine"
	"github.com/petrel/petrel/oracle/suite"
)

// Camunda returns the adapter for Camunda 7, whose URL ends in /engine-rest.
func Camunda() engine.Adapter {
	return adapter("camunda", "org.camunda.bpm.engine.delegate.BpmnError", func(c client) api { return camunda{c} })
}

type camunda struct{ client }

type camundaRequest struct {
	Name             string              `json:"name,omitempty"`
	MessageName      string              `json:"messageName,omitempty"`
	Variables        map[string]variable `json:"variables,omitempty"`
	ProcessVariables map[string]variable `json:"processVariables,omitempty"`
}

func camundaVariables(variables []suite.Variable) map[string]variable {
	named := map[string]variable{}
	for _, v := range variables {
		named[v.Name] = typed(v.Value)
	}
	return named
}

func (c camunda) list(ctx context.Context, path string, query url.Values) (found []entity, err error) {
	err = c.get(ctx, path+"?"+query.Encode(), &found)
	return found, err
}

func (c camunda) ready(ctx context.Context) error {
	_, err := c.list(ctx, "/deployment", url.Values{"maxResults": {"1"}})
	return err
}

// prepare gives the process the time to live without which Camunda refuses it since 7.20.
func (camunda) prepare(process *etree.Element) {
	if !slices.ContainsFunc(process.Attr, func(a etree.Attr) bool { return a.Key == "historyTimeToLive" }) {
		process.CreateAttr("xmlns:camunda", "http://camunda.org/schema/1.0/bpmn")
		process.CreateAttr("camunda:historyTimeToLive", "1")
	}
}

func (c camunda) deploy(ctx context.Context, name, model string) (string, error) {
	return c.upload(ctx, "/deployment/create", name, model)
}

func (c camunda) undeploy(ctx context.Context, deployment string) error {
	return c.delete(ctx, "/deployment/"+url.PathEscape(deployment)+"?cascade=true&skipCustomListeners=true&skipIoMappings=true")
}

func (c camunda) definitions(ctx context.Context, deployment string) ([]entity, error) {
	return c.list(ctx, "/process-definition", url.Values{"deploymentId": {deployment}})
}

func (c camunda) start(ctx context.Context, definition string, variables []suite.Variable) error {
	return c.send(ctx, http.MethodPost, "/process-definition/"+url.PathEscape(definition)+"/start", camundaRequest{Variables: camundaVariables(variables)})
}

func (c camunda) startByMessage(ctx context.Context, message string, variables []suite.Variable) error {
	return c.send(ctx, http.MethodPost, "/message", camundaRequest{MessageName: message, ProcessVariables: camundaVariables(variables)})
}

func (c camunda) receivers(ctx context.Context, definition, message string) ([]entity, error) {
	return c.list(ctx, "/execution", url.Values{"processDefinitionId": {definition}, "messageEventSubscriptionName": {message}})
}

func (c camunda) deliver(ctx context.Context, execution, message string, variables []suite.Variable) error {
	path := "/execution/" + url.PathEscape(execution) + "/messageSubscriptions/" + url.PathEscape(message) + "/trigger"
	return c.send(ctx, http.MethodPost, path, camundaRequest{Variables: camundaVariables(variables)})
}

func (c camunda) signal(ctx context.Context, signal string, variables []suite.Variable) error {
	return c.send(ctx, http.MethodPost, "/signal", camundaRequest{Name: signal, Variables: camundaVariables(variables)})
}

func (c camunda) dueJobs(ctx context.Context, definition string) (int, error) {
	jobs, err := c.list(ctx, "/job", url.Values{"processDefinitionId": {definition}, "executable": {"true"}})
	return len(jobs), err
}

func (c camunda) failedJobs(ctx context.Context, definition string) ([]entity, error) {
	return c.list(ctx, "/job", url.Values{"processDefinitionId": {definition}, "withException": {"true"}})
}
