package testmat

import (
	"runtime/debug"
	"slices"
)

// PoolsLeak reports whether the race detector is on. It makes sync.Pool drop
// buffers at random, so allocations cannot be counted.
func PoolsLeak() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}
