// Package command holds what the programs under cmd have in common.
package command

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/subspace/subspace/linalg"
)

// Exit statuses. The last two are those of a process killed by SIGINT and SIGPIPE.
const (
	ExitOK          = 0
	ExitFailure     = 1
	ExitUsage       = 2
	ExitInterrupted = 130
	ExitClosedPipe  = 141
)

// version is set by scripts/release, through the linker.
var version string

// VersionLine returns what the named program prints for --version.
func VersionLine(program string) string {
	v := version
	if info, ok := debug.ReadBuildInfo(); ok && v == "" {
		v = info.Main.Version
	}
	return fmt.Sprintf("%s %s (%s kernel, %s %s/%s)", program, v, linalg.KernelName(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
