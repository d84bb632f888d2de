package explore

// Choices lets a deterministic function be run once for each sequence of
// choices that it can make. The zero value makes the first sequence.
type Choices struct {
	// script holds the results to give, and widths the arguments so far.
	script, widths []int
}

// Choose returns a number below n.
func (c *Choices) Choose(n int) int {
	c.widths = append(c.widths, n)
	return c.at(len(c.widths) - 1)
}

func (c *Choices) at(k int) int {
	if k < len(c.script) {
		return c.script[k]
	}
	return 0
}

// Next returns the sequence after the one that has just been made, if there is one.
func (c *Choices) Next() (next Choices, more bool) {
	for k := len(c.widths) - 1; k >= 0; k-- {
		if c.at(k)+1 < c.widths[k] {
			next.script = make([]int, k+1)
			copy(next.script, c.script)
			next.script[k]++
			return next, true
		}
	}
	return next, false
}
