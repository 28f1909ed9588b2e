package parallel_test

import (
	"fmt"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/internal/parallel"
)

func TestNestedAndConcurrentLoopsRunEachTaskOnce(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(7))
	const callers, outer, inner = 16, 9, 100
	counts := make([]int, callers*outer*inner)
	var group sync.WaitGroup
	for caller := range callers {
		group.Go(func() {
			parallel.For(outer, func(i int) {
				parallel.Ranges(inner, 7, func(start, end int) {
					for j := start; j < end; j++ {
						counts[(caller*outer+i)*inner+j]++
					}
				})
			})
		})
	}
	group.Wait()
	for _, count := range counts {
		require.Equal(t, 1, count)
	}
}

func TestTasksRunSideBySide(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	handOver, got := make(chan int), 0
	parallel.For(2, func(i int) {
		if i == 0 {
			got = <-handOver
		} else {
			handOver <- 42
		}
	})
	require.Equal(t, 42, got)
}

func TestAPanicReachesTheCaller(t *testing.T) {
	require.PanicsWithValue(t, "task 5", func() {
		parallel.For(8, func(i int) {
			if i == 5 {
				panic("task 5")
			}
		})
	})
}

func ExampleFor() {
	squares := make([]int, 5)
	parallel.For(len(squares), func(i int) { squares[i] = i * i })
	fmt.Println(squares)
	// Output: [0 1 4 9 16]
}

func TestAvailableLeavesOutBusyWorkers(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	require.Equal(t, 4, parallel.Available())
	for tasks, want := range map[int]int{2: 3, 9: 1} {
		var got int
		counted := make(chan struct{})
		parallel.For(tasks, func(i int) {
			if i == 0 {
				got = parallel.Available()
				close(counted)
			}
			<-counted
		})
		require.Equal(t, want, got, "%d tasks", tasks)
	}
}
