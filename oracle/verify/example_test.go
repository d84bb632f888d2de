package verify_test

import (
	"context"
	"fmt"
	"log"

	"github.com/petrel/petrel/check"
	"github.com/petrel/petrel/oracle/verify"
)

func ExampleFile() {
	report, err := verify.File(context.Background(), "../../examples/bpmn/expenses.bpmn", verify.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, result := range report.Results {
		if result.Verdict != check.Violated {
			continue
		}
		fmt.Println(result.Name)
		for _, evidence := range result.Evidence {
			for _, input := range evidence.Inputs {
				fmt.Println("with", input.Name, "=", input.Value)
			}
		}
		for _, step := range result.Model.Narrate(result.Witness.Path) {
			fmt.Println(step.Text)
		}
	}
	// Output:
	// no-condition-gaps
	// with amount = 1000
	// start event "Claim submitted" starts the process
	// exclusive gateway "Amount?" finds no flow to take
}
