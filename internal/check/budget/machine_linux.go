package budget

import (
	"os"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// adviseHugePages spares random accesses most of their TLB misses. A kernel
// that declines only makes them slower.
func adviseHugePages(region []byte) { _ = unix.Madvise(region, unix.MADV_HUGEPAGE) }

// prefault returns a function that has the kernel map the pages of region, without
// changing them. It does not keep region from being collected and used again.
func prefault(region []byte) func() {
	const hugePage = 2 << 20
	start, size := uintptr(unsafe.Pointer(&region[0])), uintptr(len(region))
	return func() {
		for page := start; page < start+size; page += hugePage { // an exit waits for one call only
			_, _, _ = unix.Syscall(unix.SYS_MADVISE, page, hugePage, unix.MADV_POPULATE_WRITE)
		}
	}
}

// containerMemory returns the memory limit of the container, or 0.
func containerMemory() uint64 {
	for _, file := range []string{"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"} {
		if text, err := os.ReadFile(file); err == nil {
			limit, _ := strconv.ParseUint(strings.TrimSpace(string(text)), 10, 64) // "max" gives 0
			return limit
		}
	}
	return 0
}
