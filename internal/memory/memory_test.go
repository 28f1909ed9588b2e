package memory_test

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/internal/memory"
)

func TestRefusalGivesSizeAndAdvice(t *testing.T) {
	require.NoError(t, memory.Check(8<<20, "a small job", "none"))
	err := memory.Check(5e14, "a huge job", "do less")
	require.ErrorIs(t, err, memory.ErrTooLarge)
	assert.Regexp(t, `a huge job needs 500 TB of memory and .* is available; do less$`, err.Error())
	assert.ErrorIs(t, memory.Check(math.Inf(1), "", ""), memory.ErrTooLarge)
}

func TestLiveDataCountsAgainstTheLimitButGarbageDoesNot(t *testing.T) {
	defer memory.Pretend(100 << 20)()
	assert.EqualValues(t, 100<<20, memory.Limit())

	held := make([]byte, 60<<20)
	require.ErrorIs(t, memory.Check(60<<20, "", ""), memory.ErrTooLarge)
	runtime.KeepAlive(held)
	assert.NoError(t, memory.Check(60<<20, "", ""))
}

func ExampleCheck() {
	const features = 2e7
	err := memory.Check(8*features*features, "the covariance matrix", "use the dual method")
	fmt.Println(errors.Is(err, memory.ErrTooLarge))
	// Output: true
}

func TestTheCollectorsSoftLimitRefusesNothing(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(10 << 20))
	require.NoError(t, memory.Check(60<<20, "", ""))
	memory.PaceCollector()
	assert.EqualValues(t, 10<<20, debug.SetMemoryLimit(-1))

	defer memory.Pretend(12 << 20)()
	memory.PaceCollector()
	assert.EqualValues(t, 8<<20, debug.SetMemoryLimit(-1))
}
