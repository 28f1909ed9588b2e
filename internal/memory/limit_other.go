//go:build !linux && !darwin && !windows

package memory

import "runtime"

// systemLimit has no system to ask, so it stops only the hopeless.
func systemLimit() uint64 {
	if runtime.GOARCH == "wasm" {
		return 1 << 32
	}
	return 1 << 38
}
