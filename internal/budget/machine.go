package budget

import "github.com/pbnjay/memory"

// DefaultMemory returns three quarters of the memory of the machine, or of the
// container if that has less.
func DefaultMemory() int64 {
	total := memory.TotalMemory()
	if total == 0 { // the system does not tell
		total = 4 << 30
	}
	if limit := containerMemory(); limit > 0 {
		total = min(total, limit)
	}
	return int64(total / 4 * 3)
}
