package packed

import (
	"math/rand/v2"

	"github.com/petrel/petrel/petri"
)

// Pick returns one of the enabled transitions, each as likely as the others, or
// false if there is none. Unlike [Cursor.Enabled] it does not look at them all.
func (c *Cursor) Pick(random *rand.Rand) (petri.Transition, bool) {
	c.woken, c.enabled, c.stale = append(c.woken, c.enabled...), c.enabled[:0], true
	for len(c.woken) > 0 {
		i, last := random.IntN(len(c.woken)), len(c.woken)-1
		if awake := c.putToSleep(c.woken[i : i+1]); len(awake) > 0 {
			return awake[0], true
		}
		c.woken[i], c.woken = c.woken[last], c.woken[:last]
	}
	return 0, false
}
