package budget

import (
	"math"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// DefaultMemory returns three quarters of the memory of the machine, or of the
// container or the address space if that has less.
func DefaultMemory() int64 { return defaultMemory() }

var defaultMemory = sync.OnceValue(machineMemory)

func machineMemory() int64 {
	total, err := memlimit.FromSystem()
	if err != nil { // the system does not tell
		total = 4 << 30
	}
	if limit, err := memlimit.FromCgroup(); err == nil {
		total = min(total, limit)
	}
	return int64(min(total, math.MaxInt) / 4 * 3)
}
