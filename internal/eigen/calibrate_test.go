package eigen

import (
	"fmt"
	"testing"

	"github.com/subspace/subspace/internal/calibrate"
	"github.com/subspace/subspace/internal/testmat"
)

func BenchmarkThresholds(b *testing.B) {
	for _, t := range []struct {
		name   string
		value  *int
		orders []int
	}{
		{"leafSize", &leafSize, []int{30, 64, 256}},
		{"panelSteps", &panelSteps, []int{256, 1024}},
		{"sharedSize", &sharedSize, []int{256, 512, 1024}},
	} {
		for _, n := range t.orders {
			g := testmat.Gaussian(testmat.Rand(1), n, n)
			calibrate.Vary(b, fmt.Sprint(n, "/", t.name), t.value, func() { _, _ = Vectors(b.Context(), g, n) })
		}
	}
}
