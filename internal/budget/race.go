//go:build race

package budget

// The race detector sees only the Go heap, so tables stay there.
const raceDetector = true
