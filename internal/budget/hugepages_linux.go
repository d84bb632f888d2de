package budget

import "golang.org/x/sys/unix"

// adviseHugePages spares random accesses most of their TLB misses. A kernel
// that declines only makes them slower.
func adviseHugePages(region []byte) { _ = unix.Madvise(region, unix.MADV_HUGEPAGE) }
