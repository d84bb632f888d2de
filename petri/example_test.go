package petri_test

import (
	"fmt"

	"github.com/petrel/petrel/petri"
)

func ExampleBuilder() {
	var b petri.Builder
	idle, busy := b.AddPlace("idle", petri.Origin{}), b.AddPlace("busy", petri.Origin{})
	start := b.AddTransition("start", petri.Origin{})
	b.Mark(idle, 1)
	b.Consume(start, idle, 1)
	b.Produce(start, busy, 1)
	net := b.Build()

	marking := net.Fire(net.Initial(), start)
	fmt.Println(marking, petri.And{petri.Marked(busy), petri.Deadlock{}}.Holds(net, marking))
	// Output: [0 1] true
}
