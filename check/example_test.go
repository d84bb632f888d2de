package check_test

import (
	"context"
	"fmt"
	"log"

	"github.com/petrel/petrel/check"
	"github.com/petrel/petrel/ltl"
	"github.com/petrel/petrel/translate"
)

const purchaseOrder = "../examples/purchase-order/purchase-order.bpel"

func ExampleProperties() {
	model, err := translate.File(purchaseOrder, translate.Options{})
	if err != nil {
		log.Fatal(err)
	}
	results, err := check.Properties(context.Background(), model, check.Defaults(model), check.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, result := range results {
		fmt.Println(result.Name, result.Verdict)
	}
	// Output:
	// terminates holds
	// no-dead-activities holds
	// replies holds
	// no-conflicting-receive holds
	// no-uncaught-errors holds
	// no-unset-reads holds
}

func ExampleFormulas() {
	formula, err := ltl.Parse("F done(sendInvoice)")
	if err != nil {
		log.Fatal(err)
	}
	model, err := translate.File(purchaseOrder, translate.Options{Observe: formula.Activities()})
	if err != nil {
		log.Fatal(err)
	}
	results, err := check.Formulas(context.Background(), model, []*ltl.Formula{formula}, check.Options{})
	if err != nil {
		log.Fatal(err)
	}
	// The shipper may refuse the order, and the witness is a run in which it does.
	fmt.Println(results[0].Verdict, results[0].Witness != nil)
	// Output: violated true
}
