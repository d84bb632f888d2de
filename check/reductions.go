package check

import (
	"errors"
	"fmt"
	"strings"
)

// within returns an error if r has a reduction that is not sound for a question.
func (r Reductions) within(sound Reductions, question string) error {
	switch unsound := r &^ sound; {
	case unsound == 0 && r&Sweep != 0 && r&(Symmetry|Structural) != 0:
		return fmt.Errorf("the reduction sweep cannot be combined with %v", r&(Symmetry|Structural))
	case r == NoReduction || unsound == 0:
		return nil
	case r&NoReduction != 0:
		return errors.New("the reduction none cannot be combined with others")
	case sound == 0:
		return fmt.Errorf("the reduction %v is not sound for %s, which admits none", unsound, question)
	default:
		return fmt.Errorf("the reduction %v is not sound for %s, which admits %v", unsound, question, sound)
	}
}

// String returns "auto", "none" or names joined by commas, such as "stubborn,sweep".
func (r Reductions) String() string {
	if r == Auto {
		return "auto"
	}
	var names []string
	for bit, name := range []string{"stubborn", "sweep", "symmetry", "structural", 7: "none"} {
		if r&(1<<bit) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, ",")
}
