//go:build !linux

package budget

func adviseHugePages([]byte) {}

func prefault([]byte) func() { return func() {} }

func containerMemory() uint64 { return 0 }
