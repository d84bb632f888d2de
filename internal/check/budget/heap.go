package budget

import (
	"runtime"
	"runtime/debug"
)

// The collector first runs when the heap has 4 MiB for each 100 of its percentage.
const (
	youngHeap    = 48 << 20
	youngPercent = 100 * youngHeap / (4 << 20)
	// warmHeap is the part that is likely to be used.
	warmHeap = 16 << 20
)

// PrepareHeap is for the start of a command. Most are over within a tenth of a
// second, of which page faults and the collections of a small but growing heap
// would take half. So the first heap is not collected, and gets huge pages,
// which a core that is still idle maps in advance.
func PrepareHeap() {
	usual := debug.SetGCPercent(youngPercent)
	// The runtime hands this untouched range out again once it is collected.
	heap := make([]byte, youngHeap-(8<<20))
	adviseHugePages(heap)
	mapAhead := prefault(heap[:warmHeap])
	runtime.GC()
	runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
	if runtime.GOMAXPROCS(0) > 1 {
		go mapAhead()
	}
}
