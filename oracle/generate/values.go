package generate

import (
	"math/big"
	"slices"
	"time"

	"github.com/cockroachdb/apd/v3"

	"github.com/petrel/petrel/internal/xml/xsd"
	"github.com/petrel/petrel/oracle/suite"
)

const (
	maxValues   = 24
	maxDigits   = 400
	maxWaits    = 4
	longestWait = 10 * 365 * 24 * time.Hour
)

// around returns a number and the integers next to it, exactly, or nil for a text that is no number.
func around(text string) []string {
	n, _, err := apd.NewFromString(text)
	if err != nil || n.Form != apd.Finite || n.NumDigits()+int64(max(n.Exponent, -n.Exponent)) > maxDigits {
		return nil
	}
	// Within these digits the arithmetic is exact and cannot fail.
	exact, one := apd.MakeErrDecimal(apd.BaseContext.WithPrecision(maxDigits+1)), apd.New(1, 0)
	var below, above apd.Decimal
	exact.Sub(&below, exact.Ceil(&below, n), one)
	exact.Add(&above, exact.Floor(&above, n), one)
	var texts []string
	for _, near := range []*apd.Decimal{&below, n, &above} {
		near.Reduce(near)
		near.Negative = near.Negative && !near.IsZero()
		texts = append(texts, near.Text('f'))
	}
	return texts
}

func successor(text string) (next string, isInteger bool) {
	n, isInteger := new(big.Int).SetString(text, 10)
	if !isInteger {
		return "", false
	}
	return n.Add(n, big.NewInt(1)).String(), true
}

// distinct returns the first occurrences among values, at most the given number.
func distinct[T comparable](values []T, most int) []T {
	var kept []T
	for _, v := range values {
		if len(kept) < most && !slices.Contains(kept, v) {
			kept = append(kept, v)
		}
	}
	return kept
}

// waitsFor returns pauses that outlast the timers with the given values by a
// second. A value that is no literal duration gets a guess.
func waitsFor(timers []string) []time.Duration {
	var waits []time.Duration
	for _, text := range timers {
		wait := 10 * time.Second
		if d, err := xsd.ParseDuration(text); err == nil {
			wait = min(max(d.AddTo(suite.DefaultNow()).Sub(suite.DefaultNow()), 0), longestWait)
		}
		waits = append(waits, wait+time.Second)
	}
	slices.Sort(waits)
	return distinct(waits, maxWaits)
}
