package svd

import "testing"

func set[V any](t testing.TB, variable *V, value V) {
	old := *variable
	*variable = value
	t.Cleanup(func() { *variable = old })
}

// LowerThresholds sends small input down the paths for large matrices until the test ends.
func LowerThresholds(t testing.TB) {
	set(t, &textbookWork, 0)
	set(t, &guessRows, 2)
	set(t, &recoverRows, 2)
	set(t, &blockRows, 3)
	set(t, &shortenFrom, 0)
}

// LimitSweeps caps the guided and the plain sweeps until the test ends.
func LimitSweeps(t testing.TB, guided, plain int) {
	set(t, &maxGuidedSweeps, guided)
	set(t, &maxSweeps, plain)
}
