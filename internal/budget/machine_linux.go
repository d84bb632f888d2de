package budget

import (
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// adviseHugePages spares random accesses most of their TLB misses. A kernel
// that declines only makes them slower.
func adviseHugePages(region []byte) { _ = unix.Madvise(region, unix.MADV_HUGEPAGE) }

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
