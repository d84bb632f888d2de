package budget

import (
	"runtime"
	"runtime/debug"
)

// The collector first runs when the heap has 4 MiB for each 100 of its percentage.
const (
	youngHeap    = 48 << 20
	youngPercent = 100 * youngHeap / (4 << 20)
)

// PrepareHeap is for the start of a command. Most are over within a tenth of a
// second, of which page faults and the collections of a small but growing heap
// would take half. So the first heap gets huge pages, and is not collected.
func PrepareHeap() {
	usual := debug.SetGCPercent(youngPercent)
	// The runtime hands this untouched range out again once it is collected.
	adviseHugePages(make([]byte, youngHeap-(8<<20)))
	runtime.GC()
	runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
