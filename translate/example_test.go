package translate_test

import (
	"fmt"
	"log"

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
