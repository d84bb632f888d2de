package petri

// Safety returns the names of the properties for which the processes of a language
// declare [Process.Hazards]. One for which a process declares none holds.
func (l Language) Safety() []string {
	switch l {
	case BPEL:
		return []string{"replies", "no-conflicting-receive"}
	case BPMN:
		return []string{"proper-completion", "safe"}
	}
	return nil
}

// ProcessLanguages returns the languages whose models have a [Process].
func ProcessLanguages() []Language { return []Language{BPEL, BPMN} }
