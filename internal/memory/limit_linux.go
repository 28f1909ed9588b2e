package memory

import (
	"io/fs"
	"math"
	"os"
	"path"
	"strconv"
	"strings"
	"syscall"
)

func systemLimit() uint64 {
	limit := min(groupLimit(os.DirFS("/")), addressLimit())
	var info syscall.Sysinfo_t
	if syscall.Sysinfo(&info) == nil {
		limit = min(limit, uint64(info.Totalram)*uint64(info.Unit)) //nolint:unconvert // 32 bits on some architectures
	}
	return limit
}

// groupLimit returns the tightest limit of the process's control group and of
// its ancestors, in either version of the hierarchy.
func groupLimit(root fs.FS) uint64 {
	limit := uint64(math.MaxUint64)
	groups, _ := fs.ReadFile(root, "proc/self/cgroup") // no file, no limit
	for line := range strings.Lines(string(groups)) {
		_, rest, _ := strings.Cut(strings.TrimSpace(line), ":")
		controller, group, _ := strings.Cut(rest, ":")
		file := map[string]string{"": "memory.max", "memory": "memory.limit_in_bytes"}[controller]
		if file == "" {
			continue
		}
		for group = path.Join("/", group); ; group = path.Dir(group) {
			if bytes, ok := firstNumber(root, path.Join("sys/fs/cgroup", controller, group, file)); ok {
				limit = min(limit, bytes)
			}
			if group == "/" {
				break
			}
		}
	}
	return limit
}

// addressLimit returns what ulimit -v leaves for the heap. The runtime has
// reserved much of it for other uses before main starts.
func addressLimit() uint64 {
	free := freeAddresses()
	return max(free, free+metric("/memory/classes/total:bytes")) // the sum overflows if there is no limit
}

// freeAddresses returns how much more ulimit -v lets the process map. Freed
// blocks stay mapped, and a large new one may fit in none of their holes.
func freeAddresses() uint64 {
	const arena = 64 << 20 // the heap grows by whole ones
	var space syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_AS, &space) != nil || space.Cur == math.MaxUint64 {
		return math.MaxUint64
	}
	pages, _ := firstNumber(os.DirFS("/"), "proc/self/statm")
	return (space.Cur - min(space.Cur, pages*uint64(os.Getpagesize()))) / arena * arena
}

func firstNumber(root fs.FS, name string) (uint64, bool) {
	text, _ := fs.ReadFile(root, name) // a missing file holds no number
	first, _, _ := strings.Cut(strings.TrimSpace(string(text)), " ")
	n, err := strconv.ParseUint(first, 10, 64)
	return n, err == nil
}
