// Package calibrate lets a benchmark vary a threshold, to show whether it is well chosen.
package calibrate

import (
	"fmt"
	"math"
	"testing"
	"time"
)

// Around returns the values that are tried in place of the chosen one.
func Around(chosen int) []int { return []int{chosen / 4, chosen / 2, chosen, 2 * chosen, 4 * chosen} }

// Vary times some work with a threshold at each of the values [Around] its own. That one is
// well chosen if no other line is much faster. Each line has the least time too, which other
// programs disturb less than the mean.
func Vary(b *testing.B, name string, threshold *int, work func()) {
	chosen := *threshold
	defer func() { *threshold = chosen }()
	for _, value := range Around(chosen) {
		*threshold = value
		b.Run(fmt.Sprint(name, "=", value), func(b *testing.B) {
			least := time.Duration(math.MaxInt64)
			for b.Loop() {
				start := time.Now()
				work()
				least = min(least, time.Since(start))
			}
			b.ReportMetric(float64(least.Nanoseconds()), "least-ns")
		})
	}
}
