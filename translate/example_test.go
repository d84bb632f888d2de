package translate_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"testing/fstest"

	"github.com/petrel/petrel/check"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/lola"
	"github.com/petrel/petrel/petri/pnml"
	"github.com/petrel/petrel/translate"
)

func ExampleFile() {
	model, err := translate.File("../examples/purchase-order/purchase-order.bpel", translate.Options{Faults: translate.AllFaults})
	if err != nil {
		log.Fatal(err)
	}
	// Every transition knows the element that it stands for.
	for _, activity := range model.Process.Activities {
		if activity.Element.Kind == "reply" {
			fmt.Println(model.Net.TransitionOrigin(activity.Starts[0]).Element)
		}
	}
	// Unordered output:
	// reply "refuseOrder"
	// reply "sendInvoice"
}

// A model is read from any file system, checked, and its witness told in the source's words.
func ExampleRead() {
	ctx := context.Background()
	model, err := translate.Read(ctx, "stuck.bpmn", translate.Options{FS: os.DirFS("../examples/bpmn"), MaxMemory: 100 << 20})
	if err != nil {
		log.Fatal(err)
	}
	results, err := check.Properties(ctx, model, []check.Property{check.Terminates}, check.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(results[0].Verdict)
	first := model.Narrate(results[0].Witness.Path)[0]
	fmt.Println(first.Element.Position, first.Text)
	// Output:
	// violated
	// stuck.bpmn:5:5 start event "Order packed" starts the process
}

// A net is converted in memory.
func ExampleParse() {
	text := "PLACE ready; MARKING ready: 2; TRANSITION go CONSUME ready; PRODUCE;"
	model, err := translate.Parse(context.Background(), "net.lola", []byte(text), translate.Options{})
	if err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(pnml.Write(os.Stdout, model), lola.Write(os.Stdout, model.Net)); err != nil {
		log.Fatal(err)
	}
	// Output:
	// <?xml version="1.0" encoding="UTF-8"?>
	// <pnml xmlns="http://www.pnml.org/version-2009/grammar/pnml">
	//   <net id="net" type="http://www.pnml.org/version-2009/grammar/ptnet">
	//     <page id="page">
	//       <place id="ready"><name><text>ready</text></name><initialMarking><text>2</text></initialMarking></place>
	//       <transition id="go"><name><text>go</text></name></transition>
	//       <arc id="arc" source="ready" target="go"/>
	//     </page>
	//   </net>
	// </pnml>
	// PLACE
	//   ready;
	//
	// MARKING ready:2;
	//
	// TRANSITION go
	//   CONSUME ready:1;
	//   PRODUCE ;
}

func ExampleParse_error() {
	_, err := translate.Parse(context.Background(), "net.lola", []byte("PLACE a;\nMARKING b;"), translate.Options{})
	var fault *petri.Error
	if errors.As(err, &fault) {
		fmt.Println(fault.Position.Line, fault.Position.Column, fault.Message)
	}
	// Output: 2 9 place "b" is not declared
}

func ExampleLint() {
	files := fstest.MapFS{"idle.bpel": {Data: []byte(`<process name="idle" targetNamespace="urn:idle"
		xmlns="http://docs.oasis-open.org/wsbpel/2.0/process/executable"><empty/></process>`)}}
	findings, err := translate.Lint(context.Background(), "idle.bpel", translate.Options{FS: files})
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range findings {
		fmt.Println(f.Position, f.Severity, f.Rule)
	}
	// Output: idle.bpel:1:1 error SA00015
}
