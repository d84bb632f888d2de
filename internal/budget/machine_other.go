//go:build !linux

package budget

func adviseHugePages([]byte) {}

func containerMemory() uint64 { return 0 }
