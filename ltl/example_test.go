package ltl_test

import (
	"context"
	"fmt"
	"log"

	"github.com/petrel/petrel/check"
	"github.com/petrel/petrel/ltl"
	"github.com/petrel/petrel/translate"
)

func Example() {
	formula, err := ltl.Parse("link: G (started(sendShippingCosts) -> done(requestShipping))")
	if err != nil {
		log.Fatal(err)
	}
	for _, file := range []string{"purchase-order.bpel", "broken.bpel"} {
		model, err := translate.File("../examples/purchase-order/"+file, translate.Options{Observe: formula.Activities()})
		if err != nil {
			log.Fatal(err)
		}
		results, err := check.Formulas(context.Background(), model, []*ltl.Formula{formula}, check.Options{})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(file, results[0].Name, results[0].Verdict)
	}
	// Output:
	// purchase-order.bpel link holds
	// broken.bpel link violated
}

func ExampleParse_error() {
	_, err := ltl.Parse("AG (queue <= )")
	fmt.Println(err)
	// Output: formula "AG (queue <= )":1:14: expected a number or a place, found ")"
}
