package patterns

// Sequence is the pattern of sequence (WS-BPEL 2.0, section 11.1): the final
// port of each part is the initial port of the next, and all share the stopped
// port. It adds no transition unless it is empty.
func Sequence(f Fragment, parts ...Pattern) {
	if len(parts) == 0 {
		Empty(f, "pass", Label{})
	}
	initial := f.Initial
	for i, part := range parts {
		final := f.Final
		if i < len(parts)-1 {
			final = f.Place("next")
		}
		part(f.Between(initial, final))
		initial = final
	}
}

// Before returns a place from which a token passes through the parts and then
// reaches next. Without parts, that is next itself.
func (f Fragment) Before(next Place, role string, parts ...Pattern) Place {
	if len(parts) == 0 {
		return next
	}
	first := f.Place(role)
	Sequence(f.Between(first, next), parts...)
	return first
}

// Lead connects first to next through the parts, for a place that was needed
// before they were known.
func (f Fragment) Lead(first, next Place, parts ...Pattern) {
	if len(parts) == 0 {
		f.merge(first, next)
		return
	}
	Sequence(f.Between(first, next), parts...)
}
