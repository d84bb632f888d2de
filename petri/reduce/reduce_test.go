package reduce

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/nettest"
)

// A labelled graph has the values of the predicates as its labels, and a loop
// on each dead state.
type labelled struct {
	labels []string
	next   [][]int
}

// add appends the states of g and returns the number of its initial one.
func (l *labelled) add(g *nettest.Graph, predicates []petri.Predicate) int {
	first := len(l.labels)
	for s, m := range g.Markings {
		label := ""
		for _, p := range predicates {
			label += fmt.Sprint(p.Holds(g.Net, m))[:1]
		}
		next := []int{first + s}[:max(0, 1-len(g.Edges[s]))]
		for _, e := range g.Edges[s] {
			next = append(next, first+e.To)
		}
		l.labels, l.next = append(l.labels, label), append(l.next, next)
	}
	return first
}

// stutter follows the states from the given ones for as long as their class
// stays the same. It returns those that end this, by class, and whether it can
// go on for ever.
func (l *labelled) stutter(from []int, class []string) (exits map[string][]int, diverges bool) {
	exits = map[string][]int{}
	onPath := map[int]bool{}
	var visit func(int)
	visit = func(s int) {
		if on, seen := onPath[s]; seen {
			diverges = diverges || on
			return
		}
		onPath[s] = true
		for _, to := range l.next[s] {
			if class[to] == class[s] {
				visit(to)
			} else {
				exits[class[to]] = append(exits[class[to]], to)
			}
		}
		onPath[s] = false
	}
	for _, s := range from {
		visit(s)
	}
	return exits, diverges
}

// traces describes the sequences of up to depth changes of label.
func (l *labelled) traces(from []int, depth int) string {
	exits, diverges := l.stutter(from, l.labels)
	text := fmt.Sprint(l.labels[from[0]], diverges)
	for _, label := range slices.Sorted(maps.Keys(exits)) {
		if depth > 0 {
			text += "(" + l.traces(exits[label], depth-1) + ")"
		}
	}
	return text
}

// bisimilar refines the labels by the classes that states can enter, in one
// step or by stuttering.
func (l *labelled) bisimilar(a, b int, stuttering bool) bool {
	class := l.labels
	for count := 0; ; {
		numbers, refined := map[string]string{}, make([]string, len(class))
		for s := range class {
			exits, diverges := l.stutter([]int{s}, class)
			if !stuttering {
				exits, diverges = map[string][]int{}, false
				for _, to := range l.next[s] {
					exits[class[to]] = nil
				}
			}
			signature := fmt.Sprint(class[s], diverges, slices.Sorted(maps.Keys(exits)))
			if numbers[signature] == "" {
				numbers[signature] = fmt.Sprint(len(numbers))
			}
			refined[s] = numbers[signature]
		}
		if len(numbers) == count {
			return class[a] == class[b]
		}
		class, count = refined, len(numbers)
	}
}

func TestEachLevelKeepsItsPromise(t *testing.T) {
	shrunk := map[Preserve]int{}
	for seed := range uint64(2500) {
		n := nettest.Random(seed, nettest.Shape{})
		switch seed % 5 {
		case 0:
			n = nettest.Stoppable(seed)
		case 1:
			n = nettest.Random(seed, nettest.Shape{Places: 15, Transitions: 13})
		}
		full := nettest.Explore(n, 80)
		if full == nil {
			continue
		}
		random := rand.New(rand.NewPCG(seed, 0))
		predicates := []petri.Predicate{nettest.Predicate(random, n, 1), nettest.Predicate(random, n, 0)}[:1+seed%2]
		if seed%3 == 0 {
			predicates[0] = petri.And{petri.Deadlock{}, predicates[0]}
		}
		for preserve := range Steps + 1 {
			r := Net(t.Context(), n, preserve, predicates)
			small := nettest.Explore(r.Net, len(full.Markings))
			if small == nil {
				t.Fatalf("seed %d, level %d: the reduced net has more states", seed, preserve)
			}
			if len(small.Markings) < len(full.Markings) {
				shrunk[preserve]++
			}
			if problem := compare(r, full, small, predicates); problem != "" {
				t.Fatalf("seed %d, level %d: %s", seed, preserve, problem)
			}
			if problem := replay(r, random, predicates); problem != "" {
				t.Fatalf("seed %d, level %d: %s", seed, preserve, problem)
			}
		}
	}
	if shrunk[CTL] < 200 || shrunk[LTL] <= shrunk[CTL] || shrunk[Markings] <= shrunk[LTL] {
		t.Errorf("too few nets lose states, by level: %v", shrunk)
	}
}

func compare(r *Reduction, full, small *nettest.Graph, predicates []petri.Predicate) string {
	for i, p := range predicates {
		can, still := full.CanReach(p), small.CanReach(r.Predicates[i])
		if can[0] != still[0] {
			return fmt.Sprint("reachability differs for ", p)
		}
		if r.preserve >= Deadlocks && slices.Contains(can, false) != slices.Contains(still, false) {
			return fmt.Sprint("AG EF differs for ", p)
		}
	}
	var l labelled
	a, b := l.add(full, predicates), l.add(small, r.Predicates)
	if r.preserve >= LTL && l.traces([]int{a}, 4) != l.traces([]int{b}, 4) {
		return "the traces differ"
	}
	if r.preserve >= CTL && !l.bisimilar(a, b, r.preserve == CTL) {
		return "the graphs are not bisimilar"
	}
	return ""
}

// replay maps each prefix of a random run back.
func replay(r *Reduction, random *rand.Rand, predicates []petri.Predicate) string {
	var path []petri.Transition
	for m := r.Net.Initial(); len(path) < 8; {
		end := nettest.Replay(r.original, r.original.Initial(), r.Path(path))
		if end == nil {
			return fmt.Sprint("no run matches ", path)
		}
		if dead := (petri.Deadlock{}); r.preserve > Markings && dead.Holds(r.Net, m) && !dead.Holds(r.original, end) {
			return fmt.Sprint("the match of ", path, " is no deadlock")
		}
		for i, p := range predicates {
			if p.Holds(r.original, end) != r.Predicates[i].Holds(r.Net, m) {
				return fmt.Sprint(p, " differs after ", path)
			}
		}
		order := random.Perm(r.Net.NumTransitions())
		i := slices.IndexFunc(order, func(t int) bool { return r.Net.Enabled(m, petri.Transition(t)) })
		if i < 0 {
			break
		}
		t := petri.Transition(order[i])
		path, m = append(path, t), r.Net.Fire(m, t)
	}
	return ""
}

func TestUnobservedWorkflowVanishes(t *testing.T) {
	n := nettest.Forks(5, 4, 6)
	end := petri.Place(n.NumPlaces() - 1)
	r := Net(t.Context(), n, CTL, []petri.Predicate{petri.Marked(end)})
	if r.Net.NumPlaces() != 2 || r.Net.NumTransitions() != 1 {
		t.Fatalf("%d places and %d transitions remain", r.Net.NumPlaces(), r.Net.NumTransitions())
	}
	if run := r.Path([]petri.Transition{0}); len(run) != n.NumTransitions() {
		t.Errorf("the run has %d steps, want %d", len(run), n.NumTransitions())
	}
}

// The rules turn the loop into a producer, and delay that. Firing whatever is
// enabled would go round the loop for ever and not come to the deadlock.
func TestAPathToADeadlockLeavesARemovedLoop(t *testing.T) {
	n := nettest.Random(1000487, nettest.Shape{Places: 15, Transitions: 13})
	r := Net(t.Context(), n, Deadlocks, []petri.Predicate{petri.Fireable(0)})
	for seed := range uint64(50) {
		if problem := replay(r, rand.New(rand.NewPCG(seed, 0)), []petri.Predicate{petri.Fireable(0)}); problem != "" {
			t.Fatal(problem)
		}
	}
}

func BenchmarkNet(b *testing.B) {
	n := nettest.Forks(250, 20, 10)
	for b.Loop() {
		Net(b.Context(), n, Deadlocks, []petri.Predicate{petri.Deadlock{}})
	}
}
