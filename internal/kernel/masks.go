package kernel

import (
	"fmt"
	"slices"
)

// keepsMasks reports whether the operating system restores AVX-512's mask registers
// after a signal, which the Go runtime sends at any moment. Darwin does so only from
// release 21.3, that of macOS 12.2 (https://go.dev/issue/49233). Other systems have no
// Darwin release.
func keepsMasks(darwinRelease string, isDarwin bool) bool {
	var major, minor int
	_, err := fmt.Sscanf(darwinRelease, "%d.%d", &major, &minor)
	return !isDarwin || err == nil && slices.Compare([]int{major, minor}, []int{21, 3}) >= 0
}
