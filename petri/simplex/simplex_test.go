package simplex

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/petrel/petrel/internal/testenv"
)

// An inequality bounds a sum of non-negative variables from above.
type inequality struct {
	sum   []Term
	bound int64
}

func randomInequality(r *rand.Rand, vars int, size int64) inequality {
	q := inequality{bound: r.Int64N(3*size) - size}
	for _, v := range r.Perm(vars)[:1+r.IntN(vars)] {
		q.sum = append(q.sum, Term{Var: Var(v), Coefficient: (1 + r.Int64N(size)) * (2*r.Int64N(2) - 1)})
	}
	return q
}

func load(vars int, system []inequality) *Tableau {
	t := new(Tableau)
	for range vars {
		t.AtLeast(t.NewVar(), 0, -1)
	}
	for i, q := range system {
		t.AtMost(t.Define(q.sum), q.bound, Reason(i))
	}
	return t
}

func glpsolFeasible(t *testing.T, glpsol string, system []inequality) bool {
	var lp strings.Builder
	lp.WriteString("Minimize\n 0 x0\nSubject To\n")
	for _, q := range system {
		for _, term := range q.sum {
			fmt.Fprintf(&lp, " %+d x%d", term.Coefficient, term.Var)
		}
		fmt.Fprintf(&lp, " <= %d\n", q.bound)
	}
	file := filepath.Join(t.TempDir(), "system.lp")
	if err := os.WriteFile(file, []byte(lp.String()+"End\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	out, err := exec.Command(glpsol, "--exact", "--lp", file).Output()
	feasible := strings.Contains(string(out), "OPTIMAL SOLUTION FOUND")
	if err != nil || feasible == strings.Contains(string(out), "NO FEASIBLE SOLUTION") {
		t.Fatalf("glpsol: %v\n%s", err, out)
	}
	return feasible
}

func TestAgreesWithGlpsol(t *testing.T) {
	glpsol := testenv.Program(t, "glpsol")
	outcomes, wide := map[Status]int{}, 0
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 0))
		vars, size := 2+r.IntN(10), []int64{2, 9, 1000, 1 << 40}[seed%4]
		system := make([]inequality, 2+r.IntN(14))
		for i := range system {
			system[i] = randomInequality(r, vars, size)
		}
		tableau := load(vars, system)
		got := tableau.Check(math.MaxInt64)
		if want := glpsolFeasible(t, glpsol, system); (got == Feasible) != want {
			t.Fatalf("seed %d: status %d, but glpsol finds feasible = %t", seed, got, want)
		}
		outcomes[got]++
		if slices.ContainsFunc(tableau.rows, func(r *row) bool { return r.wide != nil }) {
			wide++
		}
	}
	if outcomes[Feasible] < 30 || outcomes[Infeasible] < 30 || wide < 30 {
		t.Errorf("the systems are one-sided: outcomes %v, %d with big integers", outcomes, wide)
	}
}

func TestIncrementalChecksAgreeWithFreshOnesAndExplainConflicts(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 1))
		vars := 2 + r.IntN(6)
		tableau := load(vars, nil)
		var system []inequality
		var marks []int
		for range 30 {
			q := randomInequality(r, vars, 1+int64(seed%7))
			marks = append(marks, tableau.Mark())
			tableau.AtMost(tableau.Define(q.sum), q.bound, Reason(len(system)))
			system = append(system, q)
			got := tableau.Check(math.MaxInt64)
			if want := load(vars, system).Check(math.MaxInt64); got != want {
				t.Fatalf("seed %d: status %d, but %d from scratch", seed, got, want)
			}
			if got == Feasible {
				continue
			}
			var core []inequality
			for _, why := range tableau.Conflict() {
				if why >= 0 {
					core = append(core, system[why])
				}
			}
			if load(vars, core).Check(math.MaxInt64) != Infeasible {
				t.Fatalf("seed %d: the conflict %v is feasible", seed, core)
			}
			keep := r.IntN(len(system))
			tableau.Undo(marks[keep])
			system, marks = system[:keep], marks[:keep]
		}
	}
}

func TestGivesUpAtTheLimit(t *testing.T) {
	less := func(a, b Var) inequality {
		return inequality{[]Term{{Var: a, Coefficient: 1}, {Var: b, Coefficient: -1}}, -1}
	}
	tableau := load(2, []inequality{less(0, 1), less(1, 0)})
	if got := tableau.Check(tableau.Work); got != Undecided {
		t.Errorf("status %d without any work", got)
	}
}
