package memory

import (
	"math"
	"os"
	"syscall"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestGroupLimit(t *testing.T) {
	for name, c := range map[string]struct {
		files map[string]string
		want  uint64
	}{
		"no groups": {nil, math.MaxUint64},
		"unlimited": {map[string]string{"proc/self/cgroup": "0::/\n", "sys/fs/cgroup/memory.max": "max\n"}, math.MaxUint64},
		"container": {map[string]string{"proc/self/cgroup": "0::/\n", "sys/fs/cgroup/memory.max": "4096\n"}, 4096},
		"tighter parent": {map[string]string{
			"proc/self/cgroup":             "0::/a/b\n",
			"sys/fs/cgroup/a/memory.max":   "100\n",
			"sys/fs/cgroup/a/b/memory.max": "200\n",
		}, 100},
		"version 1": {map[string]string{
			"proc/self/cgroup":                           "5:cpu:/\n4:memory:/docker/x\n",
			"sys/fs/cgroup/memory/memory.limit_in_bytes": "300\n",
		}, 300},
	} {
		root := fstest.MapFS{}
		for path, text := range c.files {
			root[path] = &fstest.MapFile{Data: []byte(text)}
		}
		assert.Equal(t, c.want, groupLimit(root), name)
	}
}

func TestAddressesThatAreMappedLaterAreNotAvailable(t *testing.T) {
	const spare = 512 << 20
	require.NoError(t, Check(spare/2, "work", "advice"))

	var earlier syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_AS, &earlier))
	pages, _ := firstNumber(os.DirFS("/"), "proc/self/statm")
	capped := syscall.Rlimit{Cur: pages*uint64(os.Getpagesize()) + spare, Max: earlier.Max}
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_AS, &capped))
	defer func() { require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_AS, &earlier)) }()
	if freeAddresses() == math.MaxUint64 {
		t.Skip("an emulator ignores the limit")
	}
	assert.ErrorIs(t, Check(2*spare, "work", "advice"), ErrTooLarge)
}
