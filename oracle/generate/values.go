package generate

import (
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/petrel/petrel/internal/xml/xsd"
	"github.com/petrel/petrel/oracle/suite"
)

const (
	maxValues   = 24
	maxWaits    = 4
	longestWait = 10 * 365 * 24 * time.Hour
)

// around returns a number and the integers next to it.
func around(n float64) []string {
	texts := []string{}
	for _, near := range []float64{math.Ceil(n) - 1, n, math.Floor(n) + 1} {
		texts = append(texts, strconv.FormatFloat(near+0, 'f', -1, 64))
	}
	return texts
}

func successor(text string) (next string, isInteger bool) {
	n, err := strconv.Atoi(text)
	return strconv.Itoa(n + 1), err == nil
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
